"""The question that `distill` asks, and the checks on its reply."""

from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from msgspec import Struct

from learnctl_learning.evidence import Evidence, Witness
from learnctl_learning.excerpt import LEGEND, excerpt, fence
from learnctl_learning.inert import inert_line
from learnctl_learning.lessons import LINE_LIMIT, Lesson
from learnctl_learning.redaction import redact
from learnctl_learning.similarity import Relation, shortlist
from learnctl_learning.steps import Step
from learnctl_learning.text import clip, fold, slug

SYSTEM = files(__package__).joinpath("distill.md").read_text("utf-8").replace("{legend}", LEGEND)
KNOWN_LIMIT = 60
FINDINGS_LIMIT = 20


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


class Finding(NamedTuple):
    """A lesson that passed the checks. Its id is only a suggestion."""

    lesson: Lesson
    evidence: list[Evidence]
    doubt: str
    relation: Relation = "new"
    known: Lesson | None = None


def prompt(steps: Sequence[Step], known: Sequence[Lesson]) -> str:
    transcript = excerpt(steps)
    lines = [f"{fact.id}: {fact.line}" for fact in shortlist(known, transcript, KNOWN_LIMIT)]
    facts = fence("known_facts", redact("\n".join(lines)) or "(none)")
    return f"{facts}\n\n{transcript}\n\nList the facts worth keeping, if there are any."


def check(reply: DistillReply, steps: Sequence[Step], known: Sequence[Lesson]) -> list[Finding]:
    """The findings that have a verified quote. The others are dropped."""
    witness = Witness(steps)
    by_id = {fact.id: fact for fact in known}
    by_text = {fold(fact.text): fact for fact in known}
    findings = []
    for item in reply.facts[:FINDINGS_LIMIT]:
        text = inert_line(redact(item.text))
        evidence = witness.verify(item.quotes[:10])
        if not evidence or not 0 < len(text) <= LINE_LIMIT:
            continue
        relation, target = item.relation, by_id.get(item.known_id)
        if fold(text) in by_text:
            relation, target = "same", by_text[fold(text)]
        elif target is None or relation == "new":
            relation, target = "new", None
        doubt = witness.doubt(text, evidence)
        key = clip(inert_line(redact(item.key)), 120)
        lesson = Lesson(
            id=slug(key) or slug(text) or "fact",
            kind="fact",
            text=text,
            key=key,
            stated=item.stated and not doubt,
            expires=item.environment,
            source="distill",
        )
        findings.append(Finding(lesson, evidence, doubt, relation, target))
    return findings
