"""`fixes`, and what `remember --replace` and `promote` do with a mistake."""

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, reading
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.remember import Remembered
from learnctl_protocol.messages.review import Promoted, PromoteTo
from learnctl_protocol.messages.signals import ListMistakes, MistakeList, MistakeView
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.mistakes import causes, decisions, mistakes
from learnctl_state.review import destinations, preview, proposals


def list_mistakes(core: Core, request: ListMistakes) -> MistakeList:
    """With `--all`, a mistake of the machine is listed once, and the costliest come first."""
    projects = core.projects.all() if request.scope.all else [core.project(request.scope)]
    listed: dict[str, tuple[float, MistakeView]] = {}
    for project in projects:
        found = mistakes.listed(core.store, core.settings(project), project.id)
        lines = causes.find(core.paths, project, found)
        for mistake in found:
            view = mistakes.view(mistake, project, [cause.view for cause in lines[mistake.id]])
            if mistake.id not in listed or view.causes:
                listed[mistake.id] = mistake.cost(core.clock()), view
    return MistakeList([view for _, view in sorted(listed.values(), key=lambda each: -each[0])])


async def named(core: Core, scope: Scope, name: str) -> Mistake | None:
    """The mistake with this id, in the projects of a scope."""
    found: Mistake | None = None
    for project in core.projects.all() if scope.all else [core.project(scope)]:
        settings = core.settings(project)
        if found := await run_sync(mistakes.with_id, core.store, settings, project.id, name):
            break
    await core.wait_to_write()
    return found


def reword(core: Core, mistake: Mistake, text: str) -> Remembered:
    changes = Changes(core.store)
    words = decisions.reword(changes, mistake, text)
    operation = _apply(core, changes, mistake, f"Reword {mistake.id}: {words}")
    message = f"{mistake.id} now says: {words}"
    return Remembered(mistake.id, mistake.project, words, message, operation)


def move(core: Core, mistake: Mistake, request: PromoteTo) -> Promoted:
    """Write its line in another home, or in none for the archive, and stop briefing it."""
    home, changes = destinations.named(request.to or "claude-md"), Changes(core.store)
    if home != "archive" and not mistake.is_established:
        hint = f"`learnctl remember --replace {mistake.id} TEXT` gives it some."
        raise Refusal(f"{mistake.id} has no words to move.", hint)
    note = destinations.Note.of(mistake.id, mistake.text)
    destinations.place(changes, mistake.project, home, note)
    decisions.archive(changes, mistake)
    diff = preview.diff(core.store, changes.files)
    if request.dry_run:
        return Promoted(f"This would move {mistake.id} to {home}.", home, diff)
    operation = _apply(core, changes, mistake, f"Move {mistake.id} to {home}")
    said = f"Moved {mistake.id} to {home}." if operation else "It is there already."
    return Promoted(
        "\n".join([said, *preview.written(core.store, operation)]), home, diff, operation
    )


def _apply(core: Core, changes: Changes, mistake: Mistake, summary: str) -> int | None:
    target = str(decisions.path_of(core.store, mistake.project, mistake.id))
    if answered := proposals.open_for(core.store, mistake.project, target):
        changes.effects.append(proposals.Withdraw(answered))
    return operations.apply(changes, operations.USER, mistake.project, summary)


FEATURE = Feature(commands=[Command(ListMistakes, reading(list_mistakes), fresh=["turns"])])
