"""The question that `distill` asks, and the checks on its reply."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.distilling.findings import Finding, Known, cleaned_key
from learnctl_learning.excerpts.evidence import Witness
from learnctl_learning.excerpts.excerpt import Detail, excerpt
from learnctl_learning.lessons.lesson import LINE_LIMIT, Lesson, cleaned, name_for
from learnctl_learning.lessons.similarity import Relation
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import slug

SYSTEM = prompts.load(__package__, "distill")
_DETAIL = Detail(conclusion=120, command=100, failure=140, outside=160, exchange=300)
_CALLS_AFTER_A_FAILURE = 2


class FactReply(Struct):
    quotes: list[str]
    text: str
    key: str
    relation: Relation
    known_id: str
    stated: bool
    environment: bool
    one_feature: bool = False


class DistillReply(Struct):
    facts: list[FactReply]


def prompt(steps: Sequence[Step], known: Known) -> str:
    transcript = excerpt(_without_routine_commands(steps), _DETAIL)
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
        if item.one_feature and not any(quote.speaker == "user" for quote in evidence):
            continue  # it would need a review, and is not worth one
        doubt = witness.doubt(text, evidence)
        lesson = Lesson(
            id=slug(key) or name_for(text) or "fact",
            kind="fact",
            text=text,
            key=key,
            stated=item.stated and not doubt,
            one_feature=item.one_feature,
            expires=item.environment,
            source="distill",
        )
        relation = known.relate(lesson, item.relation, item.known_id)
        findings.append(Finding(lesson, evidence, doubt, *relation))
    return [finding for finding in findings if not known.was_rejected(finding)]


def _without_routine_commands(steps: Sequence[Step]) -> Iterator[Step]:
    """Leave out the commands that worked and printed nothing of note.

    One is kept if it closely follows a failure, or if the person spoke right after it.
    """
    since_failure = _CALLS_AFTER_A_FAILURE
    for step, following in pairwise([*steps, steps[-1]] if steps else []):
        if step.tool == "Bash" and step.outcome == "ok" and not step.output:
            since_failure += 1
            if since_failure > _CALLS_AFTER_A_FAILURE and not following.spoken:
                continue
        elif step.tool == "Bash" and step.outcome != "ok":
            since_failure = 0
        yield step
