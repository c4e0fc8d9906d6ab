"""What a suggestion would do, in a form that a proposal can keep and stage again later.

Each kind is a subclass with a tag, kept beside its subject and listed in `catalogue.py`. The tag
and the fields are stored, so renaming one takes a migration.
"""

from typing import ClassVar

from msgspec import Struct

from learnctl_learning.drafts.draft_file import Home
from learnctl_learning.items import ItemId
from learnctl_protocol.errors import Refusal
from learnctl_state.history.changes import Changes
from learnctl_state.history.effects import Effect


class Intent(Struct, frozen=True, omit_defaults=True, tag_field="do"):
    renewable: ClassVar[bool] = True
    """Whether it still means the same when it is staged on files that have changed since."""

    def stage(self, changes: Changes, project: str) -> None:
        """Stage its files, reading them only through `changes`. Raises `Refusal` if it cannot."""
        raise NotImplementedError

    def stage_approval(self, changes: Changes, project: str) -> None:
        """Add to its staged files what a person's approval means, beyond letting it through."""

    def stage_rejection(self, changes: Changes, project: str) -> None:
        """Stage what a person's rejection means, beyond dropping it."""

    def effects(self, project: str) -> list[Effect]:
        """What else it does once it is applied or approved, and not before."""
        return []

    def is_moot(self) -> bool:
        """Whether the reason for it has gone. It must be quick."""
        return False

    def item(self, project: str) -> ItemId | None:
        """The draft, lesson or skill that it is about."""
        return None

    def home(self) -> Home | None:
        """Where it promotes something to."""
        return None

    def toward(self, home: Home) -> "Intent | None":
        """The same with another home, if it can have one."""
        return None

    def words(self) -> str:
        """Its own text, if a person can put another in its place with `saying`."""
        return ""

    def saying(self, words: str) -> "Intent":
        raise NotImplementedError

    def is_editable(self) -> bool:
        return True


class Prepared(Intent, frozen=True, tag="prepared"):
    """Files that a pass worked out, or a person edited. The proposal holds all that is known."""

    renewable: ClassVar[bool] = False
    skill: str = ""

    def stage(self, changes: Changes, project: str) -> None:
        raise Refusal("Only its pass can work it out again.")

    def item(self, project: str) -> ItemId | None:
        return ItemId.of("skill", project, self.skill) if self.skill else None
