"""`fixes`."""

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_protocol.messages.signals import Fixes, FixList
from learnctl_state.mistakes import fixes


async def list_fixes(app: App, request: Fixes) -> FixList:
    await app.reader.catch_up()
    projects = app.projects.all() if request.scope.all else [app.project(request.scope)]
    return FixList(
        [
            fixes.view(fix, project)
            for project in projects
            for fix in fixes.of(app.store, app.settings(project), project.id)
        ]
    )


FEATURE = Feature(handlers={Fixes: list_fixes})
