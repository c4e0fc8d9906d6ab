"""Looking for forgotten words in what is not learnctl's to change. It only reads, in a thread."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from learnctl_learning.forgetting.words import Words
from learnctl_state.files import FILE_LIMIT
from learnctl_state.forgetting.target import Target
from learnctl_state.transcripts import transcript_file
from learnctl_state.transcripts.transcript_file import LINE_LIMIT, Position

_BLOCK = 2**18


def in_transcript(path: str, target: Target) -> tuple[bool, set[str]]:
    """Whether a copy is in it, and the records to rule out.

    The store cannot name them all: it has purged old turns, which a new database would read again.
    """
    whole = Path(path).stem == target.session
    words = target.words | (Words() if target.session else target.quotes)
    records: set[str] = set()
    try:
        if not whole and not _holds(path, words):
            return False, records
        position = Position(path)
        while not position.mtime:
            read = transcript_file.read_slice(position, include_automated=True)
            position = read.position
            for step in read.steps:
                if whole or words.within(step.text) or words.within(step.output):
                    records.add(step.uuid)
    except OSError:
        return False, records
    return True, records


def in_files(paths: Iterable[Path], words: Words) -> list[str]:
    found = []
    for path in dict.fromkeys(paths):
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= FILE_LIMIT:
                found += [str(path)] if words.within(path.read_bytes()) else []
    return found


def _holds(path: str, words: Words) -> bool:
    anchors = words.anchors()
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
