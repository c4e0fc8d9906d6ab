"""Reading transcripts as they grow, whether or not a hook tells of them."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature, Task
from learnctl_daemon.transcripts.reader import Reader
from learnctl_daemon.watching import watch
from learnctl_protocol.messages.status import Problem
from learnctl_state.transcripts import transcript_file


async def watch_transcripts(reader: Reader, core: Core) -> None:
    await reader.catch_up()
    while not core.stopping.is_set():
        await _follow(reader, core, _roots(core))


def _roots(core: Core) -> list[Path]:
    """A project's folder may be a link to one elsewhere, which not every system watches through."""
    found = (root for host in core.store.host.all for root in host.profile.roots())
    return list(dict.fromkeys(found))


async def _follow(reader: Reader, core: Core, roots: list[Path]) -> None:
    """Until there are other folders to watch."""
    async for paths in watch(roots, core.stopping):
        if not paths:
            await reader.catch_up()
        if (not paths or any(map(os.path.islink, paths))) and roots != _roots(core):
            return
        for path in paths:
            # A new folder can fill up before it is watched.
            for found in transcript_file.find(Path(path)) if os.path.isdir(path) else [path]:
                reader.read_soon(found)


def problems(reader: Reader, core: Core) -> Iterator[Problem]:
    for path, reason in list(reader.unreadable.items())[:5]:
        yield Problem(f"Cannot read {path}: {reason}.", "Check its owner and permissions.")


def feature(reader: Reader) -> Feature:
    async def on_switch(core: Core) -> None:
        reader.catch_up_soon()

    tasks: list[Task] = [partial(watch_transcripts, reader), reader.work]
    return Feature(tasks=tasks, on_switch=on_switch, problems=partial(problems, reader))
