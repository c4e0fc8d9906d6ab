"""Answering a hook from the published guards. The daemon does, or else the hook itself.

Both keep a session's notes in one file, to which each only appends, so neither waits for the other.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from learnctl_learning.guards import own_commands, wording
from learnctl_learning.guards.decision import Notes, Verdict, drop
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.shell.commands import commands
from learnctl_learning.steps.actions import Action
from learnctl_learning.text import fingerprint
from learnctl_protocol.paths import Paths
from learnctl_state.guards import published
from learnctl_state.guards.published import Disk, Published
from learnctl_state.hosts import formats
from learnctl_state.hosts.installed import Hosts

T = TypeVar("T")
NOTES = "guard-notes"
STOPS = "guard-stops.jsonl"
"""The calls that met a guard, until the daemon has stored them. Both are in the `run` folder."""


class Stop(msgspec.Struct, array_like=True):
    """A row of the table `stops`."""

    project: str
    home: str
    guard: str
    session: str
    agent: str
    at: float
    stopped: bool


def answer_alone(payload: bytes, entrypoint: str, attempt: float) -> bytes:
    """What the hook prints when the daemon has not answered. It may raise anything."""
    paths = Paths.locate()
    hosts = Hosts(paths)
    event = hosts.read_event(payload, entrypoint)
    answer = check(paths.run, published.read(paths.run), event, repr(attempt), time.time())
    return hosts.write_answer(event, answer)


def check(run: Path, guards: Published, event: HookEvent, attempt: str, now: float) -> HookAnswer:
    if not event.cwd:
        return HookAnswer()
    answer = _of_guards(run, guards, event, attempt, now) if guards.entries else HookAnswer()
    call = event.action if event.name == "PreToolUse" and not answer.decision else None
    if call and own_commands.changes_learnctl(call, Disk(guards, event.cwd)):
        answer.decision, answer.reason = "ask", own_commands.REASON
    return answer


def _of_guards(
    run: Path, guards: Published, event: HookEvent, attempt: str, now: float
) -> HookAnswer:
    file = run / NOTES / fingerprint(event.session)
    known = _read_notes(file)
    notes = dict(known)
    start = notes.get("start") or formats.first_folder(event.transcript) or event.cwd
    disk = Disk(guards, start)
    if (place := disk.start or next(iter(disk.locate(event.cwd)), None)) is None:
        return HookAnswer()
    if disk.start:
        notes["start"] = start
    verdict = _decide(guards, event, disk, notes, attempt)
    notes[f"folder {event.agent}"] = event.cwd
    answer = _answer(verdict, event, guards)
    session = event.session, event.agent, now, bool(verdict.stopping)
    met = [hit.entry for hit in verdict.stopping or verdict.passed]
    try:
        changed = [key for key in {*known, *notes} if known.get(key) != notes.get(key)]
        _append(file, [(key, notes.get(key)) for key in changed])
        _append(run / STOPS, [Stop(place.project, e.project, e.id, *session) for e in met])
    except OSError as error:
        if met:
            answer.notices.append(f"guards cannot keep track of this session: {error.strerror}")
    return answer


def _decide(guards: Published, event: HookEvent, disk: Disk, notes: Notes, attempt: str) -> Verdict:
    rulebook = guards.rulebook
    if event.name == "PreToolUse" and event.action:
        return rulebook.before(event.action, disk, notes, event.agent, attempt)
    if event.name == "Stop":
        verdict = rulebook.finish(notes)
        return Verdict() if event.continuing else verdict
    if event.action:
        worked = event.name == "PostToolUse" and not event.error
        action = _as_begun(event, event.action, notes)
        rulebook.after(action, disk, notes, worked=worked, in_doubt=event.in_doubt)
    elif event.name == "UserPromptSubmit" and (event.words or event.skill) and not event.agent:
        if not event.turn or event.turn != notes.get("turn"):
            drop(notes, "due", "excused")  # a turn that was interrupted had no Stop
        notes["turn"] = event.turn
    elif event.name == "SessionStart" and event.source == "compact":
        drop(notes, "denied")  # the messages may be gone from the context
    return Verdict()


def _as_begun(event: HookEvent, action: Action, notes: Notes) -> Action:
    """After a call, the hook is given the folder that the call's `cd` led to."""
    earlier = notes.get(f"folder {event.agent}", event.cwd)
    has_moved = earlier != event.cwd and any(each.shell.moves for each in commands(action.script))
    return action._replace(cwd=earlier) if has_moved else action


def _answer(verdict: Verdict, event: HookEvent, guards: Published) -> HookAnswer:
    if verdict.unchecked:
        return HookAnswer(notices=[f"this call was not checked: {verdict.unchecked}"])
    if not verdict.stopping:
        return HookAnswer()
    here = Disk(guards, event.cwd).start
    notice = wording.notice(verdict.stopping[0].entry, here.project if here else "", guards.entries)
    answer = HookAnswer(notices=[notice])
    if event.name == "Stop":
        answer.context.append(wording.reason(verdict))
    else:
        only_asks = all(hit.entry.guard.level == "ask" for hit in verdict.stopping)
        answer.decision, answer.reason = "ask" if only_asks else "deny", wording.reason(verdict)
    return answer


def _read_notes(file: Path) -> Notes:
    """Each line sets a note or, with null, removes it."""
    latest = dict(read_lines(file, tuple[str, str | None]))
    return {key: value for key, value in latest.items() if value is not None}


def read_lines(file: Path, kind: type[T]) -> list[T]:
    """Without a line that a full disk has cut short."""
    found = []
    with suppress(OSError):
        for line in filter(None, file.read_bytes().split(b"\n")):
            with suppress(ValueError):
                found.append(msgspec.json.decode(line, type=kind))
    return found


def _append(file: Path, lines: Sequence[object]) -> None:
    if lines:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        with file.open("ab") as appending:
            appending.write(b"".join(b"\n" + msgspec.json.encode(line) for line in lines))
