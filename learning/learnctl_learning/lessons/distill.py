"""The question that `distill` asks, and the checks on its reply."""

from collections.abc import Sequence

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.lessons.findings import Finding, Known, cleaned, cleaned_key
from learnctl_learning.lessons.lesson import LINE_LIMIT, Lesson, name_for
from learnctl_learning.lessons.similarity import Relation
from learnctl_learning.text import slug
from learnctl_learning.transcripts.evidence import Witness
from learnctl_learning.transcripts.excerpt import excerpt
from learnctl_learning.transcripts.steps import Step

SYSTEM = prompts.load(__package__, "distill")


class FactReply(Struct):
    quotes: list[str]
    text: str
    key: str
    relation: Relation
    known_id: str
    stated: bool
    environment: bool


class DistillReply(Struct):
    facts: list[FactReply]


def prompt(steps: Sequence[Step], known: Known) -> str:
    transcript = excerpt(steps)
    ask = "List the facts worth keeping, if any."
    return f"{known.shown(transcript)}\n\n{transcript}\n\n{ask}"


def check(reply: DistillReply, steps: Sequence[Step], known: Known) -> list[Finding]:
    """The findings that have a verified quote. The others are dropped."""
    witness = Witness(steps)
    findings = []
    for item in reply.facts:
        text, key = cleaned(item.text), cleaned_key(item.key)
        evidence = witness.verify(item.quotes[:10])
        if not evidence or not 0 < len(text) <= LINE_LIMIT:
            continue
        doubt = witness.doubt(text, evidence)
        lesson = Lesson(
            id=slug(key) or name_for(text) or "fact",
            kind="fact",
            text=text,
            key=key,
            stated=item.stated and not doubt,
            expires=item.environment,
            source="distill",
        )
        relation = known.relate(lesson, item.relation, item.known_id)
        findings.append(Finding(lesson, evidence, doubt, *relation))
    return findings
