"""Looking for forgotten words in the transcripts, which are not learnctl's to change.

The store cannot name all the records that hold them: it has purged old turns, which a new database
would read again. A long history is searched in a child process, on another core.
"""

import os
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from subprocess import DEVNULL, PIPE, Popen

from learnctl_learning.hosts.lines import Carry, Wanted
from learnctl_learning.steps.steps import Step
from learnctl_learning.words import Words
from learnctl_state.hosts import formats
from learnctl_state.transcripts.transcript_file import LINE_LIMIT

CHILD_BYTES = 32 * 2**20  # less than this is searched before a child process would have started
_BLOCK = 2**18

Records = set[str] | None
"""Those of one transcript that are to be ruled out. None if it holds no copy at all."""


def search(paths: Sequence[str], words: Words, session: str) -> Iterator[Records]:
    """One result for each path. All of `session` counts. Raises OSError if it cannot finish."""
    if sum(map(_size, paths)) < CHILD_BYTES:
        yield from _search(paths, words, session)
        return
    command = [sys.executable, "-P", "-m", __name__]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as child:
        assert child.stdin and child.stdout
        with child.stdin:
            pickle.dump((paths, words, session), child.stdin)
        try:
            yield from (pickle.load(child.stdout) for _ in paths)
        except (EOFError, pickle.UnpicklingError):
            raise OSError("the search of the transcripts ended early") from None


def _size(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0


def _search(paths: Sequence[str], words: Words, session: str) -> Iterator[Records]:
    anchors = words.anchors()
    for path in paths:
        whole, found = formats.session_of(path) == session, None
        with suppress(OSError):
            if whole or _holds(path, words, anchors):
                found = {
                    step.uuid
                    for step in _steps(path, None if whole else words)
                    if whole or words.within(step.text) or words.within(step.output)
                }
        yield found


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


def _steps(path: str, words: Words | None) -> Iterator[Step]:
    """With `words`, at least all that hold them. Parsing takes long, and few lines do."""
    wanted = words.may_be_in if words else bool
    with open(path, "rb", buffering=_BLOCK) as file:

        def lines() -> Iterator[bytes]:
            file.seek(0)
            return iter(partial(file.readline, LINE_LIMIT + 1), b"")

        opening = file.read(formats.OPENING_BYTES)
        parser = formats.parser(path, opening, Carry(), Wanted(automated=True))
        for line in formats.needed_for(wanted, path, opening, lines):
            yield from parser.feed(line)


if __name__ == "__main__":
    for records in _search(*pickle.load(sys.stdin.buffer)):
        pickle.dump(records, sys.stdout.buffer)
        sys.stdout.flush()
