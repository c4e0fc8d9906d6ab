"""What one run is given: turns to read, a model to ask, and a way to commit."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from hashlib import sha256
from math import inf

import msgspec

from learnctl_daemon.core import Core
from learnctl_daemon.runs import limits
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.model_access import REPLY_TOKENS, DoesNotFit, ModelAccess, Reply, Tier
from learnctl_learning.text import count
from learnctl_protocol.messages.runs import RunResult
from learnctl_state.database import to_json
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import remembered
from learnctl_state.runs import chunks, previews, schedule
from learnctl_state.runs.chunks import Chunk, Portion, Unread

PROMPT_BYTES = 100_000
_AS_PREVIEWED = "Used the model's answer from the dry run, at no cost."
_MOVED_ON = "Something has changed since the dry run, so the model was asked again."


@dataclass(frozen=True, kw_only=True)
class Options:
    requested: bool = False
    force: bool = False
    dry_run: bool = False
    parked: bool = False


class Run:
    def __init__(self, core: Core, name: str, model: ModelAccess, options: Options) -> None:
        self.core = core
        self.store = core.store
        self.model = model
        self.project = project = model.account.project
        self.settings = core.settings(project)
        self.options = options
        self.part = name
        """Who is working now. Offsets and operations are kept under this name."""
        self.chunk: Chunk | None = None
        self.result = RunResult(name, project.id, project.name, "done")
        self._previewed = {} if options.dry_run else previews.of(self.store, project.id, name)
        self._replies: dict[str, str] = {}
        self.room = PROMPT_BYTES
        """How long a prompt can be, as far as is known. What goes with a chunk is scaled to it."""
        self.most_steps: float = inf
        """A limit on chunks, once one has been too long."""
        self._asked = False

    def read(
        self,
        portion: Portion = chunks.USUAL,
        ready: Callable[[Unread], bool] = lambda unread: True,
    ) -> Chunk:
        """The next chunk. `commit` moves the offsets past it."""
        name, project = self.part, self.project.id
        if self.options.parked:
            self.chunk = chunks.parked_chunk(self.store, name, project)
        else:
            portion = portion._replace(
                max_bytes=self.model.affordable(portion.max_bytes),
                max_steps=int(min(portion.max_steps, self.most_steps)),
            )
            self.chunk = chunks.next_chunk(self.store, self.settings, name, project, portion, ready)
        if self.chunk is None:
            raise Skip("nothing_new")
        self.chunk = self.chunk._replace(steps=remembered.masked(self.store, self.chunk.steps))
        self.result.more |= self.chunk.more
        return self.chunk

    async def do(self, part: str, work: "Work") -> None:
        """Do one part of the run. While its first prompt is too long, it starts over with less."""
        self.part, self.most_steps, more = part, inf, self.result.more
        while True:
            self.chunk, self._asked, self.result.more = None, False, more
            try:
                return await work(self)
            except DoesNotFit as error:
                steps = min(self.most_steps, len(self.chunk.steps)) if self.chunk else 0
                if self._asked or (error.room >= self.room and steps <= 1):
                    raise
                if error.room >= self.room:
                    self.most_steps = steps // 2
                self.room = min(self.room, error.room)

    def note_checks(self, noun: str, *, given: int, kept: int, limit: int = 0) -> None:
        """Report the entries of a reply that were not used, and count them for `status`."""
        surplus = max(0, given - limit) if limit else 0
        failed = given - surplus - kept
        for number, why in (
            (failed, "that failed the checks"),
            (surplus, "past the limit for one run"),
        ):
            if number > 0:
                self.result.report.append(f"Dropped {count(number, noun)} {why}.")
        if not self.options.dry_run:
            schedule.count_dropped(self.store, limits.model_fingerprint(self.core), failed, kept)

    async def ask(
        self,
        system: str,
        prompt: str,
        reply: type[Reply],
        *,
        tier: Tier = "deep",
        max_tokens: int = REPLY_TOKENS,
    ) -> Reply:
        """One question to the model, under every limit. Raises `Skip` or `Failed`."""
        model = getattr(self.settings.model, tier)
        divisible = (
            self.chunk and not self.chunk.parked and 1 < len(self.chunk.steps) <= self.most_steps
        )
        if divisible and not self._asked and len((system + prompt).encode()) > PROMPT_BYTES:
            raise DoesNotFit(PROMPT_BYTES, model)
        mark = sha256(to_json([model, system, prompt]).encode()).hexdigest()
        if self._previewed:
            note = _AS_PREVIEWED if mark in self._previewed else _MOVED_ON
            if note not in self.result.report:
                self.result.report.append(note)
        if mark in self._previewed:
            return msgspec.json.decode(self._previewed[mark], type=reply)
        history = bool(self.chunk and self.chunk.history)
        answer = await self.model.ask(
            system,
            prompt,
            reply,
            tier=tier,
            max_tokens=max_tokens,
            backlog=history or self.result.more,
            when_idle=history and not self.options.requested,
            requested=self.options.requested,
        )
        self._asked = True
        if self.options.dry_run:
            self._replies[mark] = to_json(answer)
        return answer

    def finish(self) -> None:
        """A dry run that went well leaves its replies, and a real one has used them up.

        A run that was skipped, as for the cooldown after that dry run, leaves them for the next.
        """
        if (self._previewed or self._replies) and self.result.outcome != "skipped":
            done = self.result.outcome == "done"
            previews.keep(
                self.store, self.project.id, self.result.name, self._replies if done else {}
            )

    async def commit(self, changes: Changes, summary: str = "") -> None:
        """Apply the changes as one operation, and move the offsets in the same transaction."""
        self.result.report += changes.report
        chunk, self.chunk = self.chunk, None
        if self.options.dry_run:
            self.result.diff += changes.diff()
            return
        if chunk:
            changes.on_commit(chunks.advance, chunk)
        if operation := operations.apply(changes, self.part, self.project.id, summary):
            self.result.operations.append(operation)


Work = Callable[[Run], Awaitable[None]]
