"""`history` and `undo`."""

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Done
from learnctl_protocol.messages.history import History, OperationList, OperationView, Undo
from learnctl_state.history import operations, snapshots
from learnctl_state.history.operations import Operation


def view(app: App, operation: Operation) -> OperationView:
    return OperationView(
        id=operation.id,
        at=operation.at,
        actor=operation.actor,
        project=operation.project,
        summary=operation.summary,
        report=operation.report,
        paths=snapshots.paths(app.store, "operation", operation.id),
        undoes=operation.undoes,
        undone_by=operation.undone_by,
    )


async def history(app: App, request: History) -> OperationList:
    if request.id is None:
        found = operations.history(app.store, app.scope_ids(request.scope), request.limit)
        return OperationList([view(app, operation) for operation in found])
    shown = view(app, operations.get(app.store, request.id))
    shown.diff = "".join(c.diff() for c in snapshots.load(app.store, "operation", request.id))
    return OperationList([shown])


async def undo(app: App, request: Undo) -> Done:
    if request.id is not None:
        operation = operations.get(app.store, request.id)
    elif last := operations.last_undoable(app.store, app.scope_ids(request.scope)):
        operation = last
    else:
        raise Refusal("There is nothing to undo here.", "`learnctl history --all` shows the rest.")
    undone = operations.undo(app.store, operation)
    return Done(f"Undid operation {operation.id}: {operation.summary}", undone)


FEATURE = Feature(handlers={History: history, Undo: undo})
