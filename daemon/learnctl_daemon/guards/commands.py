"""`guard`."""

import difflib
import os
from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync
from msgspec.structs import asdict, replace

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features
from learnctl_daemon.guards.checking import Checks
from learnctl_daemon.guards.item import item_of
from learnctl_learning.guards import guard as guard_file
from learnctl_learning.guards.decision import Entry, Notes
from learnctl_learning.guards.guard import listed
from learnctl_learning.repositories.place import GLOBAL
from learnctl_learning.steps.actions import Action, Edit
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.guards import (
    AddGuard,
    GuardAdded,
    GuardList,
    GuardTested,
    ListGuards,
    RemoveGuard,
    TryGuards,
)
from learnctl_state.guards import guards, past, views
from learnctl_state.guards.guards import Kept
from learnctl_state.guards.published import Disk
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.projects.place import place_of
from learnctl_state.repositories.resolver import Project

_EFFECTS = {
    "remind": "The agent is stopped once and told why, and may then go ahead.",
    "ask": "The agent is stopped, and you are asked.",
    "block": "The agent is stopped every time.",
}
_NOTICES = {
    "changed": "A session that is already running is checked after `/reload-plugins`.",
    "unchanged": "",
    "no_hooks": "No call is checked until `learnctl install` has added the plugin's hooks.",
}


async def add(checks: Checks, core: Core, request: AddGuard) -> GuardAdded:
    store, project = core.store, core.project(request.scope)
    if core.config.is_off(project):
        raise Refusal(
            f"learnctl is off for {project.name}, so no call there would be checked.",
            "`learnctl status` says why.",
        )
    given = asdict(request) | {"except": request.exceptions}
    for key in ("path", "unless_changed", *(["except"] if request.path else [])):
        given[key] = [
            _from_the_top(each, project, request.scope.cwd) for each in listed(given[key])
        ]
    try:
        guard = guard_file.made(given)
    except ValueError as error:
        raise Refusal(f"That is no guard: {error}.", "See `learnctl guard add --help`.") from None
    tested = await run_sync(past.backtest, store, project.id, guard)
    await checks.survey(core)
    changes, stale = Changes(store), checks.watching == "changed"
    kept = guards.stage(changes, project.id, guard)
    verb = "Changed" if any(change.before for change in changes.files) else "Added"
    if project.root:
        core.projects.note(project)
    summary = f"Guard against {guard.what} ({guard.level})"
    operation = operations.apply(changes, operations.USER, project.id, summary)
    where = f"in {project.name}" if project.root else "for every project"
    lead = verb if operation else "There already is"
    message = f"{lead} {kept.id} {where}. {_EFFECTS[guard.level]}"
    notice = checks.unwritten or _NOTICES["changed" if stale else checks.watching]
    return GuardAdded(kept.id, operation, views.summed_up(tested), message, notice)


def _from_the_top(path: str, project: Project, cwd: str) -> str:
    """A pasted full path would be read as starting at the top, and so never match."""
    tops = (place_of(project, cwd, "").top, project.root) if project.root else ()
    if top := next((each for each in tops if path.startswith(f"{each}/")), ""):
        return path.removeprefix(top)
    first, _, rest = path[1:].partition("/")
    is_full = path.startswith("/") and rest.strip("*/") and os.path.isdir(f"/{first}")
    if is_full and not any(os.path.isdir(f"{each}/{first}") for each in tops):
        raise Refusal(
            f"{path} is a full path, and a guard's is taken from the top of a project.",
            "Write it from there, with no slash in front.",
        )
    return path


async def list_guards(checks: Checks, core: Core, request: ListGuards) -> GuardList:
    await _refresh(checks, core, request.scope)
    found = await run_sync(guards.listed, core.store, core.scope_ids(request.scope))
    found += _shared(checks, core, request.scope)
    return GuardList(await run_sync(lambda: [views.row(core.store, kept) for kept in found]))


async def try_guards(checks: Checks, core: Core, request: TryGuards) -> GuardTested:
    """It decides as the hook would in a new session that begins in this folder."""
    await _refresh(checks, core, request.scope)
    cwd, in_force = _folder(core, request.scope), checks.in_force
    if request.scope.all:
        entries = [replace(entry, project=GLOBAL) for entry in in_force.entries]
        in_force = replace(in_force, entries=entries)
    rulebook, disk, notes = in_force.rulebook, Disk(in_force, cwd), Notes()
    action = Action(cwd, request.command, tuple(Edit(p, request.content) for p in request.paths))
    if request.finish:
        rulebook.after(action, disk, notes, worked=True)
    verdict = rulebook.finish(notes) if request.finish else rulebook.before(action, disk, notes)
    files = [hit.entry.file for hit in verdict.stopping]
    met = [entry for file in files for entry in checks.in_force.entries if entry.file == file]
    rows = [views.row(core.store, _kept(entry)) for entry in met]
    return GuardTested(bool(rows), verdict.level, rows, verdict.unchecked)


async def remove(others: Features, checks: Checks, core: Core, request: RemoveGuard) -> Done:
    await _refresh(checks, core, request.scope)
    own = await run_sync(guards.listed, core.store, core.scope_ids(request.scope))
    found = [kept for kept in own if kept.id.lower() == request.id.strip().lower()]
    shared = [] if found else _shared(checks, core, request.scope)
    if any(request.id in (kept.id, kept.id_as_shared) for kept in shared):
        hint = "`learnctl share --reject ID` ends it for you, and `share --remove ID` for everyone."
        raise Refusal(f"The team shares {request.id}.", hint)
    if not found:
        near = difflib.get_close_matches(request.id[:200], [kept.id for kept in own], 3)
        hint = f"Did you mean {' or '.join(near)}?" if near else "See `learnctl guard list --all`."
        raise Refusal(f"There is no guard {request.id[:200]} here.", hint)
    if request.scope.all and len(found) > 1:
        raise Refusal(f"{found[0].id} is in several projects.", "Name one with --project.")
    kept, changes = found[0], Changes(core.store)
    await others.move(request.scope, item_of(core, kept), changes, "archive")
    summary = f"Remove the guard against {kept.guard.what}"
    operation = operations.apply(changes, operations.USER, kept.project, summary)
    return Done("\n".join([f"Removed {kept.id}.", *changes.report]), operation)


async def _refresh(checks: Checks, core: Core, scope: Scope) -> None:
    await checks.survey(core)
    if where := Disk(checks.in_force, _folder(core, scope)).start:
        await checks.look_at_shared(core, where.project, where.top)


def _folder(core: Core, scope: Scope) -> str:
    return (core.project(scope).root or "/") if scope.project else scope.cwd


def _shared(checks: Checks, core: Core, scope: Scope) -> list[Kept]:
    """The team's guards that are in force in one project."""
    where = None if scope.all else Disk(checks.in_force, _folder(core, scope)).start
    return [_kept(e) for e in checks.in_force.entries if e.shared and where and e.applies(where)]


def _kept(entry: Entry) -> Kept:
    return Kept(entry.project, entry.id, entry.guard, Path(entry.file))


def feature(others: Features, checks: Checks) -> Feature:
    return Feature(
        commands=[
            Command(AddGuard, partial(add, checks), fresh=["turns"]),
            Command(ListGuards, partial(list_guards, checks), fresh=["turns", "lessons"]),
            Command(TryGuards, partial(try_guards, checks), fresh=["lessons"]),
            Command(RemoveGuard, partial(remove, others, checks)),
        ]
    )
