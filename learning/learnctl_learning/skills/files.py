"""A skill's folder as a value."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from learnctl_learning.text import decode

MAIN = "SKILL.md"
_PROSE = (".md", ".mdx", ".markdown", ".txt", ".rst", ".adoc")


@dataclass(frozen=True)
class File:
    data: bytes
    """The content, or where a link points."""
    mode: int = 0o644
    link: bool = False

    @property
    def text(self) -> str:
        """Bytes that are not UTF-8 survive the way back through `holding`."""
        return self.data.decode(errors="surrogateescape")

    @property
    def binary(self) -> bool:
        return self.link or b"\0" in self.data

    @property
    def utf8(self) -> bool:
        with suppress(ValueError):
            decode(self.data)
            return True
        return False

    @property
    def fingerprint(self) -> str:
        kind = "link" if self.link else f"{self.mode:o}"
        return f"{kind}:{hashlib.sha256(self.data).hexdigest()}"

    def holding(self, text: str) -> "File":
        return replace(self, data=text.encode(errors="surrogateescape"))


Files = Mapping[str, File]
"""By path within the folder."""


def is_prose(name: str) -> bool:
    return name.lower().endswith(_PROSE)


def folders_of(names: Iterable[str]) -> set[str]:
    """The folders that these files lie in, at any depth."""
    return {str(parent) for name in names for parent in PurePosixPath(name).parents[:-1]}


def fingerprints(files: Files) -> dict[str, str]:
    return {name: files[name].fingerprint for name in sorted(files)}
