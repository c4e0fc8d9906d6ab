"""`pause` and `resume`, and what `config` and `doctor` have to ask the daemon."""

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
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


async def pause(app: App, request: Pause) -> Paused:
    until = schedule.FOREVER if request.seconds is None else app.clock() + request.seconds
    schedule.pause(app.store, until)
    return Paused(paused=True, until=None if request.seconds is None else until)


async def resume(app: App, request: Resume) -> Paused:
    schedule.pause(app.store, None)
    limits.resume_backend(app)
    return Paused(paused=False, until=None)


async def checkup(app: App, request: Checkup) -> Health:
    """The daemon's environment decides, and a service's is not the shell's."""
    settings = app.config.settings.model
    backend = app.backends.chosen(settings)
    problem = await app.backends.check(backend, settings) if backend else ""
    return Health(
        claude=str(app.paths.claude),
        config=str(app.paths.config),
        paused=bool(schedule.paused_until(app.store)),
        backend=settings.backend,
        backend_problem=problem,
        problems=app.problems(),
    )


async def find_project(app: App, request: FindProject) -> FoundProject:
    project = app.project(request.scope)
    return FoundProject(project.id, project.name, project.root, project.remote)


FEATURE = Feature(
    handlers={Pause: pause, Resume: resume, Checkup: checkup, FindProject: find_project}
)
