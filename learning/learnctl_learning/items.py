"""What evidence, deliveries and proposals are about."""

import re
from typing import Literal, NamedTuple, Self

ItemKind = Literal["lesson", "mistake", "guard", "draft", "shared", "skill"]
_PREFIXES: dict[ItemKind, str] = {
    "draft": "draft:",
    "skill": "skill ",
    "guard": "guard:",
    "shared": "shared:",
}
_MISTAKE = re.compile(r"fix-[0-9a-f]{8}")


class ItemId(NamedTuple):
    """Anything that learnctl knows. Its two fields are the database's `project` and `item`."""

    project: str
    key: str
    """A lesson's or a mistake's id as it is. Make the other kinds with `of`."""

    @classmethod
    def of(cls, kind: ItemKind, project: str, name: str) -> Self:
        return cls(project, _PREFIXES.get(kind, "") + name)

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
    def kind(self) -> ItemKind:
        for kind, prefix in _PREFIXES.items():
            if self.key.startswith(prefix):
                return kind
        return "mistake" if _MISTAKE.fullmatch(self.key) else "lesson"

    @property
    def name(self) -> str:
        """What a person calls it."""
        return self.key.removeprefix(_PREFIXES.get(self.kind, ""))
