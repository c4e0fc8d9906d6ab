"""Finding transcripts, and reading one a slice at a time from a verified byte offset."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import BinaryIO, Literal

import msgspec

from learnctl_learning.hosts.lines import USUAL, Carry, LineParser, Wanted
from learnctl_learning.steps.steps import Step
from learnctl_state.hosts import formats

LINE_LIMIT = 16 * 2**20
SLICE = 512 * 2**10
SLICE_STEPS = 24  # storing a slice keeps hooks waiting, and takes time by the step
_SPOKEN_STEPS = 4  # a person's message takes as long as this many others
_TAIL = 4096


class Position(msgspec.Struct):
    """How far a transcript has been read."""

    path: str
    offset: int = 0
    tail: bytes = b""
    size: int = 0
    mtime: int = 0
    """With `size`, the file as it was when read to its end; 0 until then."""
    skipping: bool = False
    carry: bytes = b"{}"
    broken: int = 0
    unknown: int = 0
    oversized: int = 0

    @property
    def start(self) -> str:
        return msgspec.json.decode(self.carry, type=Carry).start

    @property
    def remote(self) -> str:
        return msgspec.json.decode(self.carry, type=Carry).remote

    def without(self, *parts: Literal["calls", "queue"]) -> "Position":
        """This position without the text that waits in it, for a session that is not kept."""
        carry = msgspec.json.decode(self.carry, type=Carry)
        if "calls" in parts:
            carry.calls = []
        if "queue" in parts:
            carry.queue = None
        return msgspec.structs.replace(self, carry=msgspec.json.encode(carry))


class Slice(msgspec.Struct):
    steps: list[Step]
    position: Position
    start: str
    """The folder in which the session began."""
    replaced: bool
    """The file was not as the old position said, so this slice starts from its beginning."""

    @property
    def last(self) -> bool:
        return self.position.mtime != 0


Result = tuple[Position, Slice]
"""A slice, with the position that it was read from."""


def find(root: Path) -> Iterator[str]:
    """The transcripts below a folder, subagents' too. Links are followed, each once."""
    visited, waiting = set(), [os.path.realpath(root)]
    while waiting:
        if (folder := waiting.pop()) in visited:
            continue
        visited.add(folder)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        subfolders = []
        for entry in entries:
            with suppress(OSError):  # such as a link to itself
                if entry.is_dir() and formats.may_hold_any(entry.name):
                    subfolders.append(os.path.realpath(entry) if entry.is_symlink() else entry.path)
                elif entry.is_file() and formats.is_transcript(entry.path):
                    yield entry.path
        waiting += reversed(subfolders)


def skipped_first(paths: Iterable[str], markers: Path) -> list[str]:
    """Sort skipped sessions first, so that a fork's copy of their records is skipped too."""
    names = set(os.listdir(markers) if markers.is_dir() else ())
    return sorted(paths, key=lambda path: formats.session_of(path) not in names)


def slices(old: Position, wanted: Wanted = USUAL) -> Iterator[Result]:
    """The rest of a file, a few hundred kilobytes at a time. Raises OSError."""
    with open(old.path, "rb", buffering=2**16) as file:
        replaced = old.offset > 0 and _tail(file, old.offset) != old.tail
        at = Position(old.path) if replaced else msgspec.structs.replace(old)
        carry = msgspec.json.decode(at.carry, type=Carry)
        opening = os.pread(file.fileno(), formats.OPENING_BYTES, 0)
        parser = formats.parser(at.path, opening, carry, wanted)
        parser.broken, parser.unknown = at.broken, at.unknown
        file.seek(at.offset)
        ended = False
        while not ended:
            found = os.fstat(file.fileno())
            steps, ended = _next_steps(file, at, parser, inf if wanted.skim else SLICE_STEPS)
            ended = ended or at.offset == found.st_size
            at.size, at.mtime = found.st_size, (found.st_mtime_ns or 1) if ended else 0
            at.tail, at.carry = _tail(file, at.offset), msgspec.json.encode(carry)
            at.broken, at.unknown = parser.broken, parser.unknown
            new = msgspec.structs.replace(at)
            yield old, Slice(steps, new, carry.start, replaced)
            old, replaced = new, False
            if not ended and _tail(file, at.offset) != at.tail:  # replaced while the caller worked
                yield from slices(old, wanted)
                return


def _next_steps(
    file: BinaryIO, at: Position, parser: LineParser, room: float
) -> tuple[list[Step], bool]:
    """The steps of one slice, and whether the whole lines ran out. It moves the offset."""
    steps: list[Step] = []
    stop = at.offset + SLICE
    while at.offset < stop and room > 0:
        line = file.readline(SLICE)
        whole = line.endswith(b"\n")
        if not whole and not at.skipping and len(line) == SLICE:
            line = _long_line(file, at, line)
            whole = line.endswith(b"\n")
        if not line or not (whole or at.skipping or _is_complete(line)):
            return steps, True
        at.offset += len(line)
        if at.skipping:
            at.skipping = not whole
        elif not line.isspace():
            for step in parser.feed(line):
                steps.append(step)
                room -= _SPOKEN_STEPS if step.spoken else 1
    return steps, False


def read_slice(position: Position, wanted: Wanted = USUAL) -> Slice:
    """The next slice alone. Raises OSError."""
    return next(slices(position, wanted))[1]


def _long_line(file: BinaryIO, at: Position, beginning: bytes) -> bytes:
    """Measure a line before holding it. If it is over the limit, start to skip it."""
    length = len(beginning)
    while length <= LINE_LIMIT and (piece := file.readline(SLICE)):
        length += len(piece)
        if piece.endswith(b"\n"):
            break
    if length > LINE_LIMIT:
        at.skipping = True
        at.oversized += 1
        file.seek(at.offset + len(beginning))
        return beginning
    file.seek(at.offset)
    return file.read(length)


def _is_complete(line: bytes) -> bool:
    """Some files lack their last newline. An object that has closed cannot still be growing."""
    try:
        return line.rstrip().endswith(b"}") and isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _tail(file: BinaryIO, offset: int) -> bytes:
    start = max(0, offset - _TAIL)
    return hashlib.sha256(os.pread(file.fileno(), offset - start, start)).digest()[:16]
