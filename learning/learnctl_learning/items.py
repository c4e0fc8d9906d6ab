"""What evidence, deliveries and proposals are about."""

from typing import Literal, NamedTuple, Self

_DRAFT, _SKILL = "draft:", "skill "


class ItemId(NamedTuple):
    """A lesson, a draft or a skill. Its two fields are the database's `project` and `item`."""

    project: str
    key: str
    """A lesson's id as it is. Make the other kinds with `draft` and `skill`."""

    @classmethod
    def draft(cls, project: str, name: str) -> Self:
        return cls(project, _DRAFT + name)

    @classmethod
    def skill(cls, project: str, name: str) -> Self:
        return cls(project, _SKILL + name)

    @classmethod
    def cited(cls, reference: str, by: str) -> Self:
        """From the header of a lesson in the project `by`, which may leave that project out."""
        project, _, key = reference.rpartition("/")
        return cls(project or by, key)

    @property
    def reference(self) -> str:
        """As a lesson in any project can cite it."""
        return f"{self.project}/{self.key}"

    @property
    def kind(self) -> Literal["lesson", "draft", "skill"]:
        if self.key.startswith(_DRAFT):
            return "draft"
        return "skill" if self.key.startswith(_SKILL) else "lesson"

    @property
    def name(self) -> str:
        """What a person calls it."""
        return self.key.removeprefix(_DRAFT).removeprefix(_SKILL)
