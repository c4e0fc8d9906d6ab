"""`fixes`, which lists mistakes."""

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, reading
from learnctl_protocol.messages.signals import ListMistakes, MistakeList, MistakeView
from learnctl_state.mistakes import causes, mistakes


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


FEATURE = Feature(commands=[Command(ListMistakes, reading(list_mistakes), fresh=["turns"])])
