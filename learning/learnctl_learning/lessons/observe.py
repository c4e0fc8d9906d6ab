"""The question that `observe` asks, and the checks on its reply."""

from collections.abc import Sequence

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.lessons.confidence import tier
from learnctl_learning.lessons.findings import Finding, Known, cleaned, cleaned_key
from learnctl_learning.lessons.lesson import LINE_LIMIT, Lesson, name_for
from learnctl_learning.lessons.similarity import Relation
from learnctl_learning.signals.signal import SESSIONS_FOR_A_HABIT, Signal, grouped
from learnctl_learning.text import clip, one_line, slug
from learnctl_learning.transcripts.evidence import Witness
from learnctl_learning.transcripts.excerpt import Detail, excerpt, fence
from learnctl_learning.transcripts.steps import Step

SYSTEM = prompts.load(__package__, "observe")
_DETAIL = Detail(words=1500, conclusion=300, failure=160, outside=160, exchange=3000)
_SIGNALS_LIMIT = 30
_QUOTES_LIMIT = 20


class InstinctReply(Struct):
    quotes: list[str]
    trigger: str
    action: str
    key: str
    domain: str
    relation: Relation
    known_id: str
    stated: bool


class ObserveReply(Struct):
    instincts: list[InstinctReply]


def prompt(steps: Sequence[Step], signals: Sequence[Signal], known: Known) -> str:
    transcript = excerpt(steps, _DETAIL)
    groups = sorted(grouped(signals), key=lambda group: group.latest.kind != "correction")
    lines = "\n".join(_line(group.latest) for group in groups[:_SIGNALS_LIMIT])
    ask = "List the instincts worth keeping, if any."
    return "\n\n".join(
        [known.shown(transcript), fence("signals", lines or "(none)"), transcript, ask]
    )


def check(reply: ObserveReply, steps: Sequence[Step], known: Known) -> list[Finding]:
    """The findings that have a verified quote. The others are dropped."""
    witness = Witness(steps)
    found = (_checked(item, witness, known) for item in reply.instincts)
    return [finding for finding in found if finding]


def _checked(item: InstinctReply, witness: Witness, known: Known) -> Finding | None:
    trigger, action, key = cleaned(item.trigger), cleaned(item.action), cleaned_key(item.key)
    # A page that repeats itself in every session shows no habit.
    evidence = [e for e in witness.verify(item.quotes[:_QUOTES_LIMIT]) if e.speaker != "tool"]
    if not (evidence and trigger and action) or len(f"{trigger}: {action}") > LINE_LIMIT:
        return None
    doubt = witness.doubt(f"{trigger} {action}", evidence)
    lesson = Lesson(
        id=slug(key) or name_for(action) or "instinct",
        kind="instinct",
        text=action,
        trigger=trigger,
        key=key,
        stated=item.stated and not doubt,
        confidence=tier(1),
        domain=slug(item.domain, 32) or "general",
        source="observe",
    )
    relation, target = known.relate(lesson, item.relation, item.known_id)
    # What only the agent did needs a review, and is worth one only once it is a habit.
    said = any(quote.speaker == "user" for quote in evidence)
    habit = len({quote.session for quote in evidence}) >= SESSIONS_FOR_A_HABIT
    if not (said or habit or relation == "same"):
        return None
    return Finding(lesson, evidence, doubt, relation, target)


def _line(signal: Signal) -> str:
    after = f" (after /{signal.skill})" if signal.skill else ""
    return one_line(f"{signal.kind}{after}: {clip(signal.summary, 160)}")
