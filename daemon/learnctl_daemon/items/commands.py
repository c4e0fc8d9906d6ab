"""`why` and `promote`, for every kind of item."""

from functools import partial

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features
from learnctl_protocol.messages.outcomes import Explanation, Why
from learnctl_protocol.messages.review import Promoted, PromoteTo
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.review import preview


async def why(others: Features, core: Core, request: Why) -> Explanation:
    return await others.explain(await others.find(request.scope, request.id))


async def move(others: Features, core: Core, request: PromoteTo) -> Promoted:
    item, changes = await others.find(request.scope, request.id), Changes(core.store)
    name, home = item.id.name, await others.move(request.scope, item, changes, request.to)
    diff = preview.diff(core.store, changes.files)
    if request.dry_run:
        return Promoted(f"This would move {name} to {home}.", home, diff)
    operation = operations.apply(
        changes, operations.USER, item.id.project, f"Move {name} to {home}"
    )
    said = f"Moved {name} to {home}." if operation else "It is there already."
    return Promoted(
        "\n".join([said, *preview.written(core.store, operation)]), home, diff, operation
    )


def feature(others: Features) -> Feature:
    return Feature(
        commands=[
            Command(Why, partial(why, others), fresh=["turns", "lessons", "folder"]),
            Command(PromoteTo, partial(move, others), fresh=["lessons", "folder"]),
        ]
    )
