"""`pause` and `resume`, and what `config` and `doctor` have to ask the daemon."""

from functools import partial

from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features
from learnctl_daemon.runs import limits
from learnctl_protocol.messages.status import (
    Checkup,
    FindProject,
    FoundProject,
    Health,
    Pause,
    Paused,
    Resume,
)
from learnctl_state.runs import schedule


async def pause(core: Core, request: Pause) -> Paused:
    until = schedule.FOREVER if request.seconds is None else core.clock() + request.seconds
    schedule.pause(core.store, until)
    return Paused(paused=True, until=None if request.seconds is None else until)


async def resume(core: Core, request: Resume) -> Paused:
    schedule.pause(core.store, None)
    limits.resume_backend(core)
    return Paused(paused=False, until=None)


async def checkup(backends: Backends, others: Features, core: Core, request: Checkup) -> Health:
    """The daemon's environment decides, and a service's is not the shell's."""
    settings = core.config.settings.model
    backend = backends.chosen(settings)
    problem = await backends.check(backend, settings) if backend else ""
    return Health(
        claude=str(core.paths.claude),
        config=str(core.paths.config),
        paused=bool(schedule.paused_until(core.store)),
        backend=settings.backend,
        backend_problem=problem,
        problems=others.problems(),
    )


async def find_project(core: Core, request: FindProject) -> FoundProject:
    project = core.project(request.scope)
    return FoundProject(project.id, project.name, project.root, project.remote)


def feature(backends: Backends, others: Features) -> Feature:
    return Feature(
        commands=[
            Command(Pause, pause),
            Command(Resume, resume),
            Command(Checkup, partial(checkup, backends, others)),
            Command(FindProject, find_project),
        ]
    )
