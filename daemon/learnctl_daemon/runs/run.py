"""What one run is given: turns to read, a model to ask, and a way to commit."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from hashlib import sha256

import msgspec
from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.model_access import REPLY_TOKENS, ModelAccess, Reply, Tier
from learnctl_protocol.messages.runs import RunResult
from learnctl_state.database import to_json
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import remembered
from learnctl_state.runs import chunks, previews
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
            portion = portion._replace(max_bytes=self.model.affordable(portion.max_bytes))
            self.chunk = chunks.next_chunk(self.store, self.settings, name, project, portion, ready)
        if self.chunk is None:
            raise Skip("nothing_new")
        self.chunk = self.chunk._replace(steps=remembered.masked(self.store, self.chunk.steps))
        self.result.more |= self.chunk.more
        return self.chunk

    async def read_into(
        self,
        system: str,
        prompt_for: Callable[[Chunk], str],
        portion: Portion,
        ready: Callable[[Unread], bool] = lambda unread: True,
    ) -> tuple[Chunk, str]:
        """The next chunk and its prompt. The chunk is halved until the prompt is short enough."""
        more = self.result.more
        while True:
            self.result.more = more
            chunk = await run_sync(self.read, portion, ready)
            prompt = await run_sync(prompt_for, chunk)
            fits = len((system + prompt).encode()) <= PROMPT_BYTES
            if fits or chunk.parked or len(chunk.steps) <= 1:
                return chunk, prompt
            portion = portion._replace(max_steps=min(portion.max_steps, len(chunk.steps)) // 2)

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
        mark = sha256(
            to_json([getattr(self.settings.model, tier), system, prompt]).encode()
        ).hexdigest()
        if self._previewed:
            note = _AS_PREVIEWED if mark in self._previewed else _MOVED_ON
            self.result.report += [note] * (note not in self.result.report)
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
        )
        if self.options.dry_run:
            self._replies[mark] = to_json(answer)
        return answer

    def finish(self) -> None:
        """A dry run that went well leaves its replies, and a real one has used them up."""
        if self._previewed or self._replies:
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
            changes.effects.append(chunks.Advance(chunk))
        await self.core.wait_to_write()
        if operation := operations.apply(changes, self.part, self.project.id, summary):
            self.result.operations.append(operation)


Work = Callable[[Run], Awaitable[None]]
