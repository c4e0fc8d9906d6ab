"""`history` and `undo`."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, reading
from learnctl_daemon.history.aside import aside
from learnctl_learning.text import clip
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Done
from learnctl_protocol.messages.history import History, OperationList, OperationView, Undo
from learnctl_state.history import news, operations, snapshots
from learnctl_state.history.operations import Operation
from learnctl_state.repositories.resolver import Project
from learnctl_state.skills import additions
from learnctl_state.store import Store


def view(core: Core, operation: Operation) -> OperationView:
    shown = msgspec.convert(operation, OperationView, from_attributes=True)
    shown.paths = snapshots.paths(core.store, "operation", operation.id)
    return shown


def history(core: Core, request: History) -> OperationList:
    if request.id is None:
        found = operations.history(core.store, core.scope_ids(request.scope), request.limit)
        return OperationList([view(core, operation) for operation in found])
    shown = view(core, operations.get(core.store, request.id))
    shown.diff = "".join(c.diff() for c in snapshots.load(core.store, "operation", request.id))
    return OperationList([shown])


async def undo(core: Core, request: Undo) -> Done:
    if request.id is not None:
        operation = operations.get(core.store, request.id)
    elif last := operations.last_undoable(core.store, core.scope_ids(request.scope)):
        operation = last
    else:
        raise Refusal("There is nothing to undo here.", "`learnctl history --all` shows the rest.")
    undone = await aside(core, _undo, core.store, operation)
    notes = operations.get(core.store, undone).report if undone else []
    return Done("\n".join([f"Undid operation {operation.id}: {operation.summary}", *notes]), undone)


def _undo(store: Store, operation: Operation) -> int | None:
    files = snapshots.load(store, "operation", operation.id)
    return operations.undo(store, operation, additions.without_shared_fork(store, files))


def notices(core: Core, project: Project) -> Iterator[str]:
    """Once for each time that a pass changes a file of the person's."""
    if found := news.take(core.store, project.id):
        numbers, actors, paths = map(dict.fromkeys, zip(*found, strict=True))
        names = clip(", ".join(dict.fromkeys(Path(path).name for path in paths)), 100)
        command = "learnctl history" if len(numbers) > 1 else f"learnctl history {found[0][0]}"
        yield f"{' and '.join(actors)} changed your {names} ({command})"


FEATURE = Feature(
    commands=[Command(History, reading(history)), Command(Undo, undo)], notices=notices
)
