"""What a session reads anyway: its instruction files, and the agent's own memory."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from learnctl_learning import frontmatter
from learnctl_learning.lessons import nearness
from learnctl_learning.lessons.lesson import LINE_LIMIT
from learnctl_state.files import read_text
from learnctl_state.hosts.host import Host
from learnctl_state.hosts.installed import Hosts

_FILES_LIMIT = 100
_UNREAD = re.compile(r"<!--.*?-->|^```.*?^```", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\s[—–]\s|(?<=\*\*):?\s")


class SaidElsewhere(NamedTuple):
    files: tuple[tuple[Path, str], ...]
    """Each with its text."""

    @classmethod
    def read(cls, host: Host | Hosts, root: str, top: str) -> Self:
        """`top` is the session's own worktree, whose files may differ from the main checkout's."""
        files = host.instructions(None)
        if root and top in ("", root):
            files += host.instructions(Path(root))
        elif root:
            files += [f for f in host.instructions(Path(root)) if not f.shared]
            files += [f for f in host.instructions(Path(top)) if f.shared]
        loaded = [file for file in files if file.in_force][:_FILES_LIMIT]
        return cls(tuple((file.path, read_text(file.path, file.loaded_bytes)) for file in loaded))

    def home_of(self, text: str, trigger: str = "") -> Path | None:
        """The file that says this."""
        homes = (
            path for path, said in self.files if _sentence_for(_sentences(said), text, trigger)
        )
        return next(homes, None)

    def sentence_for(self, text: str, trigger: str = "") -> str:
        """The sentence of a file that says this, or ""."""
        found = (_sentence_for(_sentences(said), text, trigger) for _, said in self.files)
        return next(filter(None, found), "")

    def holding(self, quote: str) -> Path | None:
        """The file that has these very words."""
        return next((path for path, said in self.files if quote and quote in said), None)


def all_said(instructions: str, text: str, trigger: str = "") -> bool:
    """Whether an instruction file says a rule or, of a longer text, each sentence."""
    said = _sentences(instructions)
    parts = [part for line in text.splitlines() for part in _SENTENCE_END.split(line) if part]
    return bool(parts) and (
        bool(_sentence_for(said, text, trigger))
        or all(_sentence_for(said, part, trigger) for part in parts)
    )


def _sentence_for(by_word: dict[str, list[str]], text: str, trigger: str) -> str:
    places = (by_word.get(word, []) for word in nearness.rule(text).words)
    fewest: list[str] = min(places, key=len, default=[])
    return next((each for each in fewest if nearness.says(each, text, trigger)), "")


@lru_cache(maxsize=_FILES_LIMIT)
def _sentences(text: str) -> dict[str, list[str]]:
    """By word. A rule that is loaded only for some paths says nothing to every session."""
    document, found = frontmatter.split(text), defaultdict(list)
    if not re.search(r"^paths:", document.source, re.MULTILINE):
        for sentence in _pieces(_UNREAD.sub("", document.body).splitlines()):
            for word in nearness.rule(sentence).words:
                found[word].append(sentence)
    return found


def _pieces(lines: Iterable[str]) -> set[str]:
    pieces = (piece for line in lines for piece in (line, *_SENTENCE_END.split(line)))
    return {piece for piece in pieces if len(piece) <= LINE_LIMIT}
