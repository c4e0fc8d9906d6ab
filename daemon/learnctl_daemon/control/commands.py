"""`pause` and `resume`, and what `config` and `doctor` have to ask the daemon."""

import os
import sys
from functools import partial

from anyio.to_thread import run_sync
from msgspec import Struct

from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features
from learnctl_daemon.runs.run import Options, Run
from learnctl_daemon.runs.runner import Runner
from learnctl_protocol.messages.runs import RunResult
from learnctl_protocol.messages.status import (
    Checkup,
    FindProject,
    FoundProject,
    Health,
    Pause,
    Paused,
    Resume,
    TrialCall,
)
from learnctl_state.repositories.resolver import GLOBAL, is_denied
from learnctl_state.runs import schedule


async def pause(core: Core, request: Pause) -> Paused:
    until = schedule.FOREVER if request.seconds is None else core.clock() + request.seconds
    schedule.pause(core.store, until)
    return Paused(paused=True, until=None if request.seconds is None else until)


async def resume(core: Core, request: Resume) -> Paused:
    schedule.pause(core.store, None)
    schedule.pause_backend(core.store, None)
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
        denied=await run_sync(lambda: [p.root for p in core.projects.all() if is_denied(p.root)]),
        python=os.path.realpath(sys.executable),
        problems=others.problems(),
    )


class _Ready(Struct):
    words: list[str]


async def trial_call(runner: Runner, core: Core, request: TrialCall) -> RunResult:
    async def work(run: Run) -> None:
        await run.ask("This tests a connection.", "Say: ready", _Ready, max_tokens=100)

    options = Options(requested=True, force=True, dry_run=True)
    return await runner.run("doctor", GLOBAL, options, work)


async def find_project(core: Core, request: FindProject) -> FoundProject:
    project = core.project(request.scope)
    return FoundProject(project.id, project.name, project.root, project.remote, project.former)


def feature(backends: Backends, runner: Runner, others: Features) -> Feature:
    return Feature(
        commands=[
            Command(Pause, pause),
            Command(Resume, resume),
            Command(Checkup, partial(checkup, backends, others)),
            Command(TrialCall, partial(trial_call, runner)),
            Command(FindProject, find_project),
        ]
    )
