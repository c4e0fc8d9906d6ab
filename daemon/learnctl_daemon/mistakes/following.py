"""Following the calls that were read for mistakes, and bringing to review those that need it."""

from collections.abc import Sequence

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_learning.transcripts.steps import Step
from learnctl_state.clock import DAY
from learnctl_state.mistakes import causes, fixes, mending, stumbles
from learnctl_state.projects.place import place_of
from learnctl_state.projects.resolver import Project
from learnctl_state.signals import sightings


def on_calls(core: Core, project: Project, steps: Sequence[Step], start: str) -> None:
    place = place_of(project, steps[0].cwd, start)
    found = stumbles.record(core.store, project.id, steps, place)
    sightings.add_fixes(core.store, project.id, found.cured)
    strict = core.settings(project).autonomy == "strict"
    if any(strict or (each.remedy and each.remedy.risk) for each in found.stumbles.values()):
        _ask_about(core, project, {key for _, key in found.stumbles})


def _ask_about(core: Core, project: Project, keys: set[str]) -> None:
    """A remedy that was needed once, long ago, is not worth a place in the review queue."""
    settings = core.settings(project)
    recent = core.clock() - max(settings.backfill_days, 1) * DAY
    for mistake in fixes.of(core.store, settings, project.id):
        worth_it = mistake.sessions > 1 or mistake.last_seen >= recent
        touched = any(stumble.key in keys for stumble in mistake.stumbles)
        if mistake.state == "waiting" and worth_it and touched:
            fixes.propose(core.store, settings, mistake)


async def offer_mends(core: Core, project: Project) -> None:
    settings = core.settings(project)
    briefed = [each for each in fixes.of(core.store, settings, project.id) if each.briefed]
    if briefed and project.root and settings.enabled:
        found = await run_sync(causes.find, core.paths, project, briefed)
        for mistake in briefed:
            for cause in found[mistake.id]:
                mending.offer(core.store, settings, project.id, mistake, cause)


FEATURE = Feature(on_calls=on_calls)
