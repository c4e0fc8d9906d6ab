"""`fixes`."""

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_protocol.messages.signals import Fixes, FixList
from learnctl_state.mistakes import fixes


async def list_fixes(core: Core, request: Fixes) -> FixList:
    projects = core.projects.all() if request.scope.all else [core.project(request.scope)]
    return FixList(
        [
            fixes.view(fix, project)
            for project in projects
            for fix in fixes.of(core.store, core.settings(project), project.id)
        ]
    )


FEATURE = Feature(commands=[Command(Fixes, list_fixes, fresh=["turns"])])
