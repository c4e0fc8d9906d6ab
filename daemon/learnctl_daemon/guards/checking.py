"""Answering the hook that runs before a call. A guard can stop a call, and never allow one."""

from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from heapq import merge
from pathlib import Path

from anyio.to_thread import run_sync
from msgspec.structs import replace

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_learning.guards import wording
from learnctl_learning.guards.attempts import Attempt, attempt
from learnctl_learning.guards.guard import LEVELS
from learnctl_learning.guards.matching import Match, Matcher, is_excused
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.transcripts.steps import EDITS
from learnctl_protocol.messages.status import Problem
from learnctl_state.guards import guards, past, stops
from learnctl_state.guards.guards import Kept
from learnctl_state.hosts.host import Watching
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.store import Store
from learnctl_state.team import approvals, offers
from learnctl_state.transcripts import turns

_SESSIONS = 50
_CALLS = 500  # how far back `unless_after` looks


class Checks:
    def __init__(self) -> None:
        self._matchers: dict[str, tuple[int, Matcher[Kept]]] = {}
        """By project, with the time at which its folder of guards last changed."""
        self._done: OrderedDict[str, deque[tuple[float, Attempt]]] = OrderedDict()
        """By session, the calls that succeeded. The transcript lags, and leaves out subagents."""
        self._unreadable: list[tuple[Path, str]] = []
        self._unsaved: set[tuple[Kept, str, str]] = set()
        """The stops, by session and subagent, that wait for a long write to end."""
        self._waits = False
        """Some guard depends on what ran before."""
        self.watching: Watching = "unchanged"

    async def before(
        self, core: Core, project: Project, event: HookEvent, answer: HookAnswer
    ) -> None:
        if event.tool != "Bash" and event.tool not in EDITS:
            return
        store, made = core.store, _attempts(event)
        found = await self._matches(store, project, made)
        if not all(_is_as_read(each.found) for each in found):
            self._matchers.clear()
            found = await self._matches(store, project, made)
        found += await _shared_matches(store, project, event, made)
        met = {
            each.guard.fingerprint: each.found
            for each in reversed(found)  # of two for the same calls, the nearer to the person
            if not guards.why_not(store, each.found, project.id)
            and not is_excused(each, self._latest_first(store, project, event))
        }
        stopping = [
            kept
            for kept in met.values()
            if kept.guard.level != "remind" or not self._was_heard(store, kept, event)
        ]
        if levels := {kept.guard.level for kept in stopping}:
            answer.decision = "ask" if levels == {"ask"} else "deny"
            stopping.sort(key=lambda kept: -LEVELS.index(kept.guard.level))
            answer.reason = wording.reason([kept.guard for kept in stopping])
            store.soon(partial(log.info, "guard.stopped", project=project.id, guard=stopping[0].id))
        for kept in stopping or met.values():
            stops.record(
                store, kept, project.id, event.session, event.agent, stopped=bool(stopping)
            )
            self._unsaved.add(stop := (kept, event.session, event.agent))
            store.soon(partial(self._unsaved.discard, stop))

    async def after(self, core: Core, project: Project, event: HookEvent, _: HookAnswer) -> None:
        if self._waits and (event.tool == "Bash" or event.tool in EDITS) and not event.error:
            done = self._done.setdefault(event.session, deque(maxlen=_CALLS))
            done.append((core.clock(), attempt(event.tool, event.call, event.place)))
            self._done.move_to_end(event.session)
            if len(self._done) > _SESSIONS:
                self._done.popitem(last=False)

    async def started(self, core: Core, project: Project, event: HookEvent, _: HookAnswer) -> None:
        if event.source == "compact":
            stops.unhear(core.store, event.session)

    async def survey(self, core: Core) -> None:
        await run_sync(guards.listed, core.store, None)  # which parses what is new
        self._take_stock(core)

    def changed(self, core: Core, paths: Sequence[Path]) -> None:
        if any({guards.FOLDER, approvals.FOLDER} & {*path.parts[-2:]} for path in paths):
            self._take_stock(core)

    def problems(self, core: Core) -> Iterator[Problem]:
        for path, reason in self._unreadable[:5]:
            yield Problem(f"{path} is not used: {reason}.", "Correct the file, or remove it.")

    def _was_heard(self, store: Store, kept: Kept, event: HookEvent) -> bool:
        stop = kept, event.session, event.agent
        return stop in self._unsaved or stops.was_heard(store, *stop)

    def _take_stock(self, core: Core) -> None:
        self._matchers.clear()
        kept, self._unreadable = guards.survey(core.store)
        found = [each.guard for each in kept]
        found += approvals.guards(core.store)
        self._waits = any(guard.unless_after for guard in found)
        self.watching = core.store.host.watch_calls(
            commands=bool(found), edits=any(guard.path for guard in found), results=self._waits
        )

    async def _matches(
        self, store: Store, project: Project, made: list[Attempt]
    ) -> list[Match[Kept]]:
        found: list[Match[Kept]] = []
        for home in dict.fromkeys((project.id, GLOBAL.id)):
            try:
                stamp = (store.folder(home) / guards.FOLDER).stat().st_mtime_ns
            except OSError:
                continue
            known = self._matchers.get(home)
            if known is None or known[0] != stamp:
                known = self._matchers[home] = stamp, await run_sync(_matcher, store, home)
            found += (match for each in made for match in known[1].matches(each))
        return found

    def _latest_first(self, store: Store, project: Project, event: HookEvent) -> Iterator[Attempt]:
        place = event.place
        steps = turns.last_of_session(store, project.id, event.session, _CALLS)
        stored = ((s.at, past.attempt_of(s, place)) for s in reversed(steps) if s.outcome == "ok")
        heard = reversed(self._done.get(event.session, ()))
        for _, made in merge(stored, heard, key=lambda each: each[0], reverse=True):
            yield made

    def feature(self) -> Feature:
        return Feature(
            hooks={
                "PreToolUse": self.before,
                "PostToolUse": self.after,
                "SessionStart": self.started,
            },
            chores=[self.survey],
            on_switch=self.survey,
            on_change=self.changed,
            problems=self.problems,
        )


def _attempts(event: HookEvent) -> list[Attempt]:
    calls = [replace(event.call, command=event.script), *event.also]
    return [attempt(event.tool, call, event.place) for call in calls]


async def _shared_matches(
    store: Store, project: Project, event: HookEvent, made: list[Attempt]
) -> list[Match[Kept]]:
    if not (store.folder(project.id) / approvals.FOLDER).is_dir():
        return []
    top = Path(event.place.top)
    shared = await run_sync(lambda: list(offers.guards_in_force(store, project.id, top)))
    matcher = Matcher((kept, kept.guard) for kept in shared)
    return [match for each in made for match in matcher.matches(each)]


def _matcher(store: Store, project: str) -> Matcher[Kept]:
    return Matcher((kept, kept.guard) for kept in guards.listed(store, [project]))


def _is_as_read(kept: Kept) -> bool:
    with suppress(ValueError):
        return guards.read(kept.path) == kept.guard
    return False
