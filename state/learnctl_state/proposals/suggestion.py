"""A change that a pass would make: what it would do, and the case for it."""

from collections.abc import Sequence
from functools import cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.items import ItemId
from learnctl_learning.proposals.policy import ChangeKind
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.history.effects import Effect
from learnctl_state.proposals.intent import Intent
from learnctl_state.store import Store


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


@cache
def _intent_with_tag(tag: str) -> type[Intent]:
    """`catalogue.py` imports every kind of intent before a store is opened."""
    return {each.__struct_config__.tag: each for each in Intent.__subclasses__()}[tag]


def decode(stored: str) -> list[Suggestion]:
    found = []
    for fields in msgspec.json.decode(stored):
        intent = msgspec.convert(fields["intent"], _intent_with_tag(fields["intent"]["do"]))
        found.append(replace(msgspec.convert(fields | {"intent": {}}, Suggestion), intent=intent))
    return found


def staged(store: Store, suggestions: Sequence[Suggestion]) -> list[FileChange]:
    changes = Changes(store)
    for suggestion in suggestions:
        suggestion.stage(changes)
    return changes.files
