"""The question that `observe` asks about the person's messages, and the checks on its reply."""

from collections.abc import Sequence

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.distilling.findings import Finding, Known, cleaned_key
from learnctl_learning.excerpts.evidence import Witness
from learnctl_learning.excerpts.excerpt import Detail, excerpt
from learnctl_learning.lessons.confidence import SESSIONS_TO_BRIEF, tier
from learnctl_learning.lessons.lesson import LINE_LIMIT, Lesson, cleaned, name_for
from learnctl_learning.lessons.similarity import Relation
from learnctl_learning.signals.rules import hints_at_rule
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import slug

SYSTEM = prompts.load(__package__, "observe")
_DETAIL = Detail(conclusion=160, command=70, other_call=50, failure=100, outside=100)
_QUOTES_LIMIT = 100
_NOT_PERMITTED = (
    "It has the agent push, merge, delete, send or spend unasked, and you gave no standing rule."
)


class InstinctReply(Struct):
    quotes: list[str]
    trigger: str
    action: str
    key: str
    domain: str
    relation: Relation
    known_id: str
    stated: bool
    one_feature: bool = False
    gives_leave: bool = False


class ObserveReply(Struct):
    instincts: list[InstinctReply]


def prompt(steps: Sequence[Step], known: Known) -> str:
    transcript = excerpt(steps, _DETAIL)
    ask = "List the person's rules, the most repeated first, with a quote of every saying."
    return "\n\n".join([known.shown(transcript), transcript, ask])


def check(reply: ObserveReply, steps: Sequence[Step], known: Known) -> list[Finding]:
    """The findings that have a verified quote of the person. The others are dropped."""
    witness = Witness(steps)
    rule_like = {step.uuid for step in steps if step.spoken and hints_at_rule(step.text)}
    found = (_checked(item, witness, known, rule_like) for item in reply.instincts)
    return [finding for finding in found if finding and not known.was_rejected(finding)]


def _checked(
    item: InstinctReply, witness: Witness, known: Known, rule_like: set[str]
) -> Finding | None:
    """`rule_like` has the messages whose wording could be that of a standing rule."""
    trigger, action, key = cleaned(item.trigger), cleaned(item.action), cleaned_key(item.key)
    evidence = [e for e in witness.verify(item.quotes[:_QUOTES_LIMIT]) if e.speaker == "user"]
    if not (evidence and trigger and action) or len(f"{trigger}: {action}") > LINE_LIMIT:
        return None

    doubt = witness.doubt(f"{trigger} {action}", evidence)
    if item.gives_leave and not (item.stated and any(e.uuid in rule_like for e in evidence)):
        doubt = doubt or _NOT_PERMITTED
    lesson = Lesson(
        id=slug(key) or name_for(action) or "instinct",
        kind="instinct",
        text=action,
        trigger=trigger,
        key=key,
        stated=item.stated and not doubt,
        one_feature=item.one_feature,
        confidence=tier(1),
        domain=slug(item.domain, 32) or "general",
        source="observe",
    )
    relation, target = known.relate(lesson, item.relation, item.known_id)
    is_repeated = len({quote.session for quote in evidence}) >= SESSIONS_TO_BRIEF
    if doubt and relation == "new" and not (item.stated or is_repeated):
        return None  # it would need a review, and is not yet worth one
    return Finding(lesson, evidence, doubt, relation, target)
