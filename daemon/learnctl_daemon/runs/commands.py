"""`run-now`."""

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.runs.run import Options, Pass
from learnctl_daemon.transcripts.watcher import sync_lessons
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.runs import RunNow, Runs
from learnctl_state.projects.resolver import GLOBAL, Project


async def run_now(app: App, request: RunNow) -> Runs:
    passes = app.scheduler.passes
    if request.name and request.name not in passes:
        raise Refusal(f"There is no pass {request.name}.", f"The passes: {', '.join(passes)}.")
    await app.reader.catch_up()
    await sync_lessons(app)
    projects = [*app.projects.all(), GLOBAL] if request.scope.all else [app.project(request.scope)]
    options = Options(True, request.force, request.dry_run, request.parked)
    return Runs(
        [
            await app.scheduler.run(kind, project, options)
            for project in projects
            for kind in _chosen(app, project, request.name)
        ]
    )


def _chosen(app: App, project: Project, name: str | None) -> list[Pass]:
    if name:
        kind = app.scheduler.passes[name]
        return [kind] if project != GLOBAL or kind.covers_global else []
    leaders = app.scheduler.leaders(project)
    return [kind for kind in leaders if kind.is_on(app.settings(project))] or leaders


FEATURE = Feature(handlers={RunNow: run_now})
