"""`guard`."""

import difflib
import os
from functools import partial

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.guards.checking import Checks
from learnctl_daemon.team.delivery import top_of
from learnctl_learning.guards import guard as guard_file
from learnctl_learning.guards.attempts import attempt
from learnctl_learning.guards.guard import LEVELS
from learnctl_learning.guards.matching import Matcher, is_excused
from learnctl_learning.transcripts.steps import Call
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
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.projects.place import place_of
from learnctl_state.projects.resolver import Project
from learnctl_state.team import offers

_NOTICES = {
    "changed": "A session that is already running is checked after `/reload-plugins`.",
    "unchanged": "",
    "no_hooks": "No call is checked until `learnctl install` has added the plugin's hooks.",
}


async def add(checks: Checks, core: Core, request: AddGuard) -> GuardAdded:
    store, project = core.store, core.project(request.scope)
    if core.config.excludes(project) or not core.settings(project).enabled:
        raise Refusal(
            f"learnctl is off for {project.name}, so no call there would be checked.",
            "`learnctl status` says why.",
        )
    path = _from_the_top(request.path, project, request.scope.cwd)
    try:
        guard = guard_file.made(
            request.message, request.command, path, request.unless_after, request.level
        )
    except ValueError as error:
        raise Refusal(f"That is no guard: {error}.", "See `learnctl guard add --help`.") from None
    tested = await run_sync(past.backtest, store, project.id, guard)
    await checks.survey(core)
    await core.wait_to_write()
    changes, stale = Changes(store), checks.watching == "changed"
    kept = guards.stage(changes, project.id, guard)
    verb = "Changed" if any(change.before for change in changes.files) else "Added"
    if project.root:
        core.projects.note(project)
    summary = f"Guard against {guard.what} ({guard.level})"
    operation = operations.apply(changes, operations.USER, project.id, summary)
    where = f"in {project.name}" if project.root else "for every project"
    message = f"{verb if operation else 'There already is'} {kept.id} {where}, at {guard.level}."
    notice = _NOTICES["changed" if stale else checks.watching]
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
    await checks.survey(core)
    listed = await _listed(core, request.scope)
    return GuardList(await run_sync(lambda: [views.row(core.store, kept) for kept in listed]))


async def try_guards(core: Core, request: TryGuards) -> GuardTested:
    store, project, cwd = core.store, core.project(request.scope), request.scope.cwd
    cwd = project.root if request.scope.project else cwd
    made = attempt("Bash", Call(request.command, cwd=cwd), place_of(project, cwd, ""))
    listed = await _listed(core, request.scope)
    matches = Matcher((kept, kept.guard) for kept in listed).matches(made)
    met = dict.fromkeys(each.found for each in matches if not is_excused(each, ()))
    rows = [views.row(store, kept) for kept in met if not guards.why_not(store, kept, project.id)]
    level = max((kept.level for kept in rows), key=[*map(str, LEVELS)].index, default=None)
    return GuardTested(bool(rows), level, rows)


async def remove(core: Core, request: RemoveGuard) -> Done:
    listed = await run_sync(guards.listed, core.store, core.scope_ids(request.scope))
    found = [kept for kept in listed if kept.id.lower() == request.id.strip().lower()]
    if not found and request.id in [kept.id for kept in await _listed(core, request.scope)]:
        raise Refusal(f"The team shares {request.id}.", "`learnctl share --reject ID` ends it.")
    if not found:
        near = difflib.get_close_matches(request.id[:200], [kept.id for kept in listed], 3)
        hint = f"Did you mean {' or '.join(near)}?" if near else "See `learnctl guard list --all`."
        raise Refusal(f"There is no guard {request.id[:200]} here.", hint)
    if request.scope.all and len(found) > 1:
        raise Refusal(f"{found[0].id} is in several projects.", "Name one with --project.")
    await core.wait_to_write()
    kept, changes = found[0], Changes(core.store)
    changes.remove(kept.path)
    changes.rules_out.append(guards.mark(kept.project, kept.guard))
    summary = f"Remove the guard against {kept.guard.what}"
    return Done(
        f"Removed {kept.id}.", operations.apply(changes, operations.USER, kept.project, summary)
    )


async def _listed(core: Core, scope: Scope) -> list[Kept]:
    """With those that the team shares, for one project."""
    found = await run_sync(guards.listed, core.store, core.scope_ids(scope))
    if not scope.all and (project := core.project(scope)).root:
        top = top_of(project, "" if scope.project else scope.cwd)
        found += await run_sync(lambda: list(offers.guards_in_force(core.store, project.id, top)))
    return found


def feature(checks: Checks) -> Feature:
    return Feature(
        commands=[
            Command(AddGuard, partial(add, checks), fresh=["turns"]),
            Command(ListGuards, partial(list_guards, checks), fresh=["turns", "lessons"]),
            Command(TryGuards, try_guards, fresh=["lessons"]),
            Command(RemoveGuard, remove),
        ]
    )
