"""Reading transcripts as they grow, whether or not a hook tells of them."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.transcripts.reader import Reader
from learnctl_daemon.watching import watch
from learnctl_protocol.messages.status import Problem
from learnctl_state.transcripts import transcript_file


async def watch_transcripts(reader: Reader, core: Core) -> None:
    await reader.catch_up()
    async for paths in watch([core.paths.transcripts.resolve()], core.stopping):
        if not paths:
            await reader.catch_up()
        for path in paths:
            # A new folder can fill up before it is watched.
            for found in transcript_file.find(Path(path)) if os.path.isdir(path) else [path]:
                reader.read_soon(found)


async def read_transcripts(reader: Reader, core: Core) -> None:
    await reader.work()


def problems(reader: Reader, core: Core) -> Iterator[Problem]:
    for path, reason in list(reader.unreadable.items())[:5]:
        yield Problem(f"Cannot read {path}: {reason}.", "Check its owner and permissions.")


def feature(reader: Reader) -> Feature:
    tasks = [partial(watch_transcripts, reader), partial(read_transcripts, reader)]
    return Feature(tasks=tasks, problems=partial(problems, reader))
