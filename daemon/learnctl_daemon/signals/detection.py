"""Finding signals in steps as they are stored."""

from collections.abc import Sequence

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_learning.mistakes.fixes import FixKey
from learnctl_learning.transcripts.steps import Step
from learnctl_state.clock import DAY
from learnctl_state.mistakes import fixes
from learnctl_state.projects.resolver import Project
from learnctl_state.signals import sightings
from learnctl_state.transcripts import turns


def on_steps(core: Core, project: Project, steps: Sequence[Step]) -> None:
    found = sightings.record(core.store, project.id, steps)
    if telling := sum(signal.kind in ("correction", "fix") for signal in found):
        turns.enrich(core.store, project.id, steps[0].session, telling)
    if keys := [FixKey.parse(signal.key) for signal in found if signal.kind == "fix"]:
        strict = core.settings(project).autonomy == "strict"
        for failure in {key.failure for key in keys if key.risk or strict}:
            _ask_about(core, project, failure)


def _ask_about(core: Core, project: Project, failure: str) -> None:
    """A fix that was needed once, long ago, is not worth a place in the review queue."""
    settings = core.settings(project)
    recent = core.clock() - max(settings.backfill_days, 1) * DAY
    for fix in fixes.of(core.store, settings, project.id, failure=failure):
        worth_it = fix.sessions > 1 or fix.shown.at >= recent
        if settings.enabled and fix.state == "waiting" and worth_it:
            fixes.propose(core.store, settings, fix)


async def purge_signals(core: Core) -> None:
    before = core.clock() - core.config.settings.retention.stored_days * DAY
    for project in core.projects.all():
        sightings.purge(core.store, project.id, before)
        await core.give_way()


FEATURE = Feature(on_steps=on_steps, chores=[purge_signals])
