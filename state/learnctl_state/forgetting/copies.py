"""Looking for forgotten words in what is not learnctl's to change. It only reads, in a thread."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from learnctl_learning.forgetting.words import Words
from learnctl_learning.transcripts.steps import Step
from learnctl_state.files import FILE_LIMIT
from learnctl_state.forgetting.target import Target
from learnctl_state.transcripts import transcript_file
from learnctl_state.transcripts.transcript_file import LINE_LIMIT, Position

_BLOCK = 2**18


def in_transcripts(paths: Iterable[str], target: Target) -> tuple[list[str], set[str]]:
    """Those that hold a copy, and the records to rule out.

    The store cannot name them all: it has purged old turns, which a new database would read again.
    """
    words = target.words | (Words() if target.session else target.quotes)
    anchors, holders = words.anchors(), []
    records: set[str] = set()
    for path in paths:
        whole = Path(path).stem == target.session
        with suppress(OSError):
            if whole or _holds(path, words, anchors):
                records.update(
                    step.uuid
                    for step in _steps(path)
                    if whole or words.within(step.text) or words.within(step.output)
                )
                holders.append(path)
    return holders, records


def _steps(path: str) -> Iterator[Step]:
    position = Position(path)
    while not position.mtime:
        read = transcript_file.read_slice(position, include_automated=True)
        position = read.position
        yield from read.steps


def in_files(paths: Iterable[Path], words: Words) -> list[str]:
    found = []
    for path in dict.fromkeys(paths):
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= FILE_LIMIT:
                found += [str(path)] if words.within(path.read_bytes()) else []
    return found


def _holds(path: str, words: Words, anchors: set[bytes]) -> bool:
    with open(path, "rb") as file:
        while anchors and (block := file.read(_BLOCK) + file.readline(LINE_LIMIT)):
            if any(map(block.lower().__contains__, anchors)):
                lines = (
                    line
                    for line in block.split(b"\n")
                    if any(map(line.lower().__contains__, anchors))
                )
                if any(map(words.within, lines)):
                    return True
    return False
