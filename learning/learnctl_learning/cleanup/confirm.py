"""The second opinion: a call that sees only before and after, and none of the first one's case."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.cleanup.edits import Edit
from learnctl_learning.cleanup.units import Unit
from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.redaction import redact

SYSTEM = prompts.load(__package__, "confirm")


class Question(NamedTuple):
    kind: str
    before: Sequence[str]
    after: str


class Verdict(Struct):
    number: int
    difference: str
    same: bool


class ConfirmReply(Struct):
    verdicts: list[Verdict]


def about(edit: Edit) -> Question:
    target = edit.target
    if edit.kind == "merge":
        before = [f"{_place(unit)}\n{unit.shown}" for unit in (target, *edit.units)]
        return Question("merge", before, f"{_place(target)}\n{edit.text or target.shown}")
    place = f'under the new heading "{edit.text}"' if edit.text else f"with: {target.shown}"
    before = [f"{_place(unit)}\n{unit.shown}" for unit in edit.units]
    return Question("move", before, f"{_place(target)}\nThe same text, {place}")


def prompt(questions: Sequence[Question]) -> str:
    def shown(number: int, question: Question) -> str:
        sides = [*(("before", text) for text in question.before), ("after", question.after)]
        fenced = (fence(tag, redact(text)) for tag, text in sides)
        return fence("change", "\n".join([f"Number {number}: {question.kind}", *fenced]))

    return "\n\n".join(shown(number, each) for number, each in enumerate(questions, 1))


def confirmed(reply: ConfirmReply, questions: Sequence[Question]) -> list[bool]:
    """A question that has no answer, or two that differ, is not confirmed."""
    return [
        {verdict.same for verdict in reply.verdicts if verdict.number == number} == {True}
        for number in range(1, len(questions) + 1)
    ]


def _place(unit: Unit) -> str:
    places = [unit.document.name, *(each.shown for each in unit.above), unit.captioned]
    return "In " + " > ".join(filter(None, places))
