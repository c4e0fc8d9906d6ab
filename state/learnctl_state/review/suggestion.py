"""A change that a pass would make: what it would do, and the case for it."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning.items import ItemId
from learnctl_learning.review.policy import ChangeKind
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_state.drafts.intents import PromoteDraft
from learnctl_state.guards.rules import AddGuard
from learnctl_state.history.changes import Changes
from learnctl_state.history.effects import Effect
from learnctl_state.lessons.intents import RewordLesson, UseLesson
from learnctl_state.mistakes.intents import TellMistake
from learnctl_state.review.intent import Intent, Prepared
from learnctl_state.review.intents import EditInstructions, MendLine, MoveSection, PlaceNote
from learnctl_state.skills.intents import AddSkill, ImproveSkill, RemoveAddition
from learnctl_state.team.approvals import AcceptShared

_STORED = (
    AcceptShared
    | AddGuard
    | AddSkill
    | EditInstructions
    | ImproveSkill
    | MendLine
    | MoveSection
    | PlaceNote
    | Prepared
    | PromoteDraft
    | TellMistake
    | RemoveAddition
    | RewordLesson
    | UseLesson
)
"""Every kind of intent."""


class Suggestion(Struct, frozen=True, omit_defaults=True, kw_only=True):
    intent: Intent
    kind: ChangeKind
    """Its row in the policy's table."""
    actor: str
    project: str
    target: str
    """What it changes, such as a path."""
    title: str
    fingerprint: str
    """Stays the same when the same thing is suggested again."""
    reason: str = ""
    evidence: Sequence[Evidence] = ()
    doubt: str = ""
    """From `Witness.doubt`. If set, it waits at any autonomy."""

    @property
    def item(self) -> ItemId | None:
        return self.intent.item(self.project)

    @property
    def skill(self) -> str:
        """The name of the skill that it is about, which may have an autonomy of its own."""
        return self.item.name if self.item and self.item.kind == "skill" else ""

    def stage(self, changes: Changes) -> None:
        self.intent.stage(changes, self.project)

    def effects(self) -> list[Effect]:
        return self.intent.effects(self.project)


def decode(stored: str) -> list[Suggestion]:
    found = []
    for fields in msgspec.json.decode(stored):
        intent = msgspec.convert(fields["intent"], _STORED)  # `Intent` itself knows no subclass
        found.append(replace(msgspec.convert(fields | {"intent": {}}, Suggestion), intent=intent))
    return found
