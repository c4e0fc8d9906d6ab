"""Finding signals in steps as they are stored."""

from collections.abc import Sequence

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_learning.steps.steps import Step
from learnctl_state.repositories.resolver import Project
from learnctl_state.signals import sightings
from learnctl_state.transcripts import turns


def on_steps(core: Core, project: Project, steps: Sequence[Step]) -> None:
    found = sightings.record(core.store, project.id, steps)
    if corrections := sum(signal.kind == "correction" for signal in found):
        turns.count_signals(core.store, project.id, steps[0].session, corrections)


FEATURE = Feature(on_steps=on_steps)
