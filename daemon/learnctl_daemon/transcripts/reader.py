"""Bringing the store up to date with the transcripts.

A slice's steps and offset are committed together, and only if it starts at the stored offset.
So any number of tasks may read the same file, and a crash loses or repeats nothing.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice

import anyio
from anyio.to_thread import run_sync

from learnctl_daemon import progress
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Features
from learnctl_daemon.logs import log
from learnctl_daemon.pacing import keep_log_short
from learnctl_daemon.transcripts.intake import Intake
from learnctl_learning.hosts.lines import Wanted
from learnctl_protocol.messages.status import Reading
from learnctl_state.hosts import formats, profiles
from learnctl_state.transcripts import positions, read_ahead, transcript_file
from learnctl_state.transcripts.transcript_file import Position, Result, Slice

_BATCH = 40  # slices in one transaction, while nobody is in a session
_QUIET_SECONDS = 60

Files = dict[str, tuple[int, int]]
"""Each transcript's size and time of change, the newest first."""


class Reader:
    def __init__(self, core: Core, listener: Features) -> None:
        self._core, self._listener = core, listener
        self._store = core.store
        self._queue: dict[str, None] = {}
        self._wake = anyio.Event()
        self._behind = False
        self._progress: tuple[int, int] | None = None
        self._backlog: Files = {}
        self._woken_at = 0.0
        self.unreadable: dict[str, str] = {}

    def read_soon(self, path: str) -> None:
        self._woken_at = self._core.clock()
        if os.path.isabs(path) and "\0" not in path and formats.is_transcript(path):
            self._queue[path] = None
            self._wake.set()

    def catch_up_soon(self) -> None:
        self._behind = True
        self._wake.set()

    async def work(self, _: Core) -> None:
        while True:
            await self._wake.wait()
            self._wake = anyio.Event()
            queue, self._queue, behind, self._behind = self._queue, {}, self._behind, False
            for path in queue:
                with self._core.guard("transcript.failed", path=path):
                    await self.read(path)
            if behind:
                await self.catch_up()

    async def read(self, path: str) -> None:
        """Read one transcript to its end."""
        if not (formats.is_transcript(path) and os.path.isfile(path)):
            return
        if not self._core.may_read():
            return
        if (owner := profiles.owner(self._store.host.profiles, path)) and not owner.active:
            return
        intake = Intake(self._core, self._listener)
        path, wanted = os.path.realpath(path), Wanted(self._core.config.settings.include_automated)
        while True:
            old = positions.get(self._store, path)
            try:
                read = transcript_file.read_slice(old, wanted)
            except OSError as error:
                if path not in self.unreadable:
                    log.warning("transcript.unreadable", path=path, error=error.strerror)
                self.unreadable[path] = error.strerror or ""
                return
            if not await self._commit([(old, read)], intake) or read.last:
                return

    def start_of(self, path: str) -> str:
        """The folder in which a transcript's session began, or "" until that has been read."""
        return (
            positions.get(self._store, os.path.realpath(path)).start if os.path.isfile(path) else ""
        )

    async def catch_up(self) -> None:
        """Read all that is unread, the newest first."""
        if not self._core.may_read():
            return
        while self._progress:  # another task is at it
            await progress.report("Reading transcripts", *self._progress)
            await anyio.sleep(0.05)
        self._progress = (0, 0)
        try:
            self._backlog = await self._files()
            unread = await run_sync(positions.unread, self._store, self._backlog)
            if (total := sum(unread.values())) > read_ahead.WORTH_IT:
                await self._read_ahead(unread, total)
                unread = await run_sync(positions.unread, self._store, await self._files())
            for path in unread:
                await self.read(path)
            if len(unread) > 1 or total > read_ahead.WORTH_IT:
                await self._listener.on_history()
        finally:
            self._progress, self._backlog = None, {}

    async def _read_ahead(self, paths: Iterable[str], total: int) -> None:
        known = await run_sync(positions.by_path, self._store)
        starts = [known.get(path) or Position(path) for path in paths]
        wanted, done = Wanted(self._core.config.settings.include_automated), 0
        intake = Intake(self._core, self._listener)
        with closing(read_ahead.read_ahead(starts, wanted)) as slices:
            while batch := await run_sync(self._next_batch, slices):
                await self._commit(batch, intake)
                done += sum(max(0, read.position.offset - old.offset) for old, read in batch)
                self._progress = (min(done, total), total)
                await progress.report("Reading transcripts", *self._progress)

    def _next_batch(self, slices: Iterator[Result]) -> list[Result]:
        in_session = self._core.clock() - self._woken_at < _QUIET_SECONDS
        return list(islice(slices, 1 if in_session else _BATCH))

    async def _files(self) -> Files:
        known = await run_sync(positions.paths, self._store)
        files = await run_sync(self._look, known)
        if (gone := {*known} - {*files}) and not self._core.writing_aside:
            positions.drop(self._store, gone)
        self.unreadable = {path: why for path, why in self.unreadable.items() if path in files}
        return files

    async def summary(self) -> Reading:
        # Watching a backlog must not slow it down, so the disk is asked only once it looks done.
        unread = await run_sync(positions.unread, self._store, self._backlog)
        if not any(size for path, size in unread.items() if path not in self.unreadable):
            unread = await run_sync(positions.unread, self._store, await self._files())
        if unread and not self._progress:
            self.catch_up_soon()
        waiting = sum(size for path, size in unread.items() if path not in self.unreadable)
        return await run_sync(positions.summary, self._store, unread, waiting)

    def _look(self, known: Iterable[str]) -> Files:
        files = {}
        every = self._store.host.profiles
        tops = {top for each in every if each.active for top in each.history}
        found = [path for top in tops for path in transcript_file.find(top)]
        removed = tuple(f"{root}/" for each in every if not each.active for root in each.roots())
        known = [path for path in known if not path.startswith(removed)]
        for path in {*known, *(os.path.realpath(p) if os.path.islink(p) else p for p in found)}:
            try:
                status = os.stat(path)
            except OSError:
                continue
            files[path] = status.st_size, status.st_mtime_ns or 1
        newest = sorted(files, key=lambda path: -files[path][1])
        return {
            p: files[p] for p in transcript_file.skipped_first(newest, self._core.paths.skipped)
        }

    async def _commit(self, batch: Sequence[Result], intake: Intake) -> bool:
        """False if a slice has to wait. Those after it then no longer start at the offset."""
        joined = _joined(batch)
        placed = [(old, read) for old, read in joined if await intake.can_place(read)]
        await self._core.give_way()
        with self._store.transaction():
            for old, read in placed:
                self.unreadable.pop(old.path, None)
                # The file may have been read for a hook since the child process read it.
                if read.position != old and positions.get(self._store, old.path) == old:
                    positions.save(self._store, intake.store(read))
                    _log_faults(old, read)
        await keep_log_short(self._core)
        return len(placed) == len(joined)


def _joined(batch: Sequence[Result]) -> list[Result]:
    """Slices that follow on from each other, as one: much of the cost of storing is per slice."""
    joined: list[Result] = []
    for old, read in batch:
        if joined and joined[-1][1].position == old and not read.replaced:
            first, before = joined[-1]
            steps = before.steps + read.steps
            joined[-1] = first, Slice(steps, read.position, read.start, before.replaced)
        else:
            joined.append((old, read))
    return joined


def _log_faults(old: Position, read: Slice) -> None:
    new = read.position
    if read.replaced:
        log.warning("transcript.replaced", path=new.path)
        old = Position(new.path)
    if new.broken > old.broken:
        log.warning("transcript.broken_lines", path=new.path, count=new.broken - old.broken)
    if new.oversized > old.oversized:
        log.warning("transcript.oversized_line", path=new.path, limit=transcript_file.LINE_LIMIT)
    if new.unknown and not old.unknown:
        log.info("transcript.unknown_records", path=new.path)
