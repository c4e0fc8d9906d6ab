"""Parsing a large backlog in a child process.

Its parent then only stores or counts, so reading uses two cores, hooks wait less, and the memory
that large lines take goes back to the system. The child writes nothing, and ends with its pipe.
"""

import fcntl
import gc
import os
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import cycle, islice

import msgspec

from learnctl_learning.hosts.lines import Wanted
from learnctl_state.transcripts.transcript_file import Position, Result, slices

WORTH_IT = 8 * 2**20  # fewer bytes than this are read before a child process would have started

Job = tuple[list[Position], Wanted]


def read_ahead(
    positions: Sequence[Position], wanted: Wanted, children: int = 1
) -> Generator[Result, None, None]:
    """Each slice of each file, in order. It passes over what it cannot read, and may end early.

    The children take the files in turn. Each ends a file with an empty message.
    """
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    decoder = msgspec.msgpack.Decoder(Result)
    with ExitStack() as stack:
        started = [
            stack.enter_context(
                subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
            )
            for _ in range(children)
        ]
        for number, child in enumerate(started):
            assert child.stdin
            job = positions[number::children], wanted
            with suppress(BrokenPipeError), child.stdin:
                child.stdin.write(msgspec.msgpack.encode(job))
        for child in islice(cycle(started), len(positions)):
            assert child.stdout
            while length := int.from_bytes(child.stdout.read(4), "big"):
                if len(data := child.stdout.read(length)) < length:
                    return
                yield decoder.decode(data)


def main() -> None:
    os.nice(5)
    gc.freeze()
    if sys.platform == "linux":
        with suppress(OSError):  # the usual 64 KiB fills up while the daemon stores a batch
            fcntl.fcntl(sys.stdout, fcntl.F_SETPIPE_SZ, 2**20)
    positions, wanted = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Job)
    for position in positions:
        for result in _readable(position, wanted):
            data = msgspec.msgpack.encode(result)
            sys.stdout.buffer.write(len(data).to_bytes(4, "big") + data)
        sys.stdout.buffer.write(bytes(4))


def _readable(position: Position, wanted: Wanted) -> Iterator[Result]:
    with suppress(OSError):  # the parent meets the same error, and reports it
        yield from slices(position, wanted)


if __name__ == "__main__":
    main()
