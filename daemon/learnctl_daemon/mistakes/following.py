"""Following the calls that were read, and bringing to review what needs a person."""

from collections.abc import Sequence

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_learning.steps.steps import Step
from learnctl_state.mistakes import asking, causes, failures, mending, mistakes
from learnctl_state.projects.place import place_of
from learnctl_state.repositories.resolver import Project
from learnctl_state.signals import sightings


def on_calls(core: Core, project: Project, steps: Sequence[Step], start: str) -> None:
    store, settings = core.store, core.settings(project)
    found = failures.record(store, project.id, steps, place_of(project, steps[0].cwd, start))
    sightings.add_cures(store, project.id, found.cured)
    may_need_approval = {
        each.key
        for each in found.failures.values()
        if settings.autonomy == "strict" or any(cure.risk for cure in each.cures)
    }
    for key in sorted(may_need_approval):
        if mistake := mistakes.with_key(store, settings, project.id, key):
            asking.propose(store, settings, mistake)


async def offer_mends(core: Core, project: Project) -> None:
    settings = core.settings(project)
    if not (project.root and settings.enabled):
        return
    told = await run_sync(mistakes.in_force, core.store, settings, project.id)
    found = await run_sync(causes.find, core.paths, project, told)
    for mistake in told:
        for cause in found[mistake.id]:
            mending.offer(core.store, settings, project.id, mistake, cause)


FEATURE = Feature(on_calls=on_calls)
