"""Parsing a large backlog in a child process.

The daemon then only stores, so a backfill uses two cores, hooks wait less, and the memory that
large lines take goes back to the system. The child writes nothing, and ends with its pipe.
"""

import fcntl
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import msgspec

from learnctl_protocol.wire import frame
from learnctl_state.transcripts.transcript_file import Position, Slice, read_slice

Job = tuple[list[Position], bool]
Result = tuple[Position, Slice]


@asynccontextmanager
async def read_ahead(
    positions: Sequence[Position], include_automated: bool
) -> AsyncIterator[AsyncIterator[Result]]:
    """Each slice of each file, with the position that it was read from. It may end early."""
    import anyio
    from anyio.streams.buffered import BufferedByteReceiveStream

    command = [sys.executable, "-P", "-m", __name__]
    async with await anyio.open_process(command, stderr=subprocess.DEVNULL) as child:
        assert child.stdin and child.stdout
        output, decoder = BufferedByteReceiveStream(child.stdout), msgspec.msgpack.Decoder(Result)

        async def results() -> AsyncIterator[Result]:
            with suppress(anyio.IncompleteRead):
                while True:
                    length = int.from_bytes(await output.receive_exactly(4), "big")
                    yield decoder.decode(await output.receive_exactly(length))

        with suppress(anyio.BrokenResourceError):
            await child.stdin.send(msgspec.msgpack.encode((positions, include_automated)))
            await child.stdin.aclose()
        yield results()


def main() -> None:
    os.nice(5)
    if sys.platform == "linux":
        with suppress(OSError):  # the usual 64 KiB fills up while the daemon stores a batch
            fcntl.fcntl(sys.stdout, fcntl.F_SETPIPE_SZ, 2**20)
    positions, include_automated = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Job)
    for position in positions:
        while True:
            try:
                read = read_slice(position, include_automated=include_automated)
            except OSError:
                break  # the daemon meets the same error, and reports it
            sys.stdout.buffer.write(frame(msgspec.msgpack.encode((position, read))))
            position = read.position
            if read.last:
                break


if __name__ == "__main__":
    main()
