"""Which of the steps that were read are stored, and in which project."""

import os
from collections.abc import Callable, Sequence
from itertools import groupby

from learnctl_daemon.core import Core
from learnctl_learning.transcripts.steps import Step
from learnctl_state.projects.resolver import Project
from learnctl_state.transcripts import turns
from learnctl_state.transcripts.transcript_file import Slice

OnSteps = Callable[[Project, Sequence[Step]], None]


class Intake:
    """For one spell of reading, during which a folder is taken to stay in its project."""

    def __init__(self, core: Core, on_steps: OnSteps) -> None:
        self._core, self._on_steps = core, on_steps
        self._projects: dict[tuple[str, str], Project] = {}
        self._noted: set[tuple[Project, str]] = set()

    def store(self, read: Slice) -> None:
        """Call it in the transaction that moves the offset."""
        core, store = self._core, self._core.store
        # Skipped steps count as seen too, so that a fork of their session cannot bring them in.
        steps = turns.unseen(store, read.steps)
        for (session, cwd), group in groupby(steps, key=lambda step: (step.session, step.cwd)):
            project = self._project(cwd, read.start)
            if self._is_skipped(session) or core.config.excludes(project, cwd):
                continue
            if kept := [step for step in group if not store.ruled_out.has("record", step.uuid)]:
                if (project, cwd) not in self._noted:
                    self._noted.add((project, cwd))
                    core.projects.note(project, cwd)
                turns.add(store, project.id, kept)
                self._on_steps(project, kept)

    def _project(self, cwd: str, start: str) -> Project:
        if (cwd, start) not in self._projects:
            self._projects[cwd, start] = self._core.projects.resolve(cwd, start)
        return self._projects[cwd, start]

    def _is_skipped(self, session: str) -> bool:
        marked = os.path.isfile(os.path.join(self._core.paths.skipped, session))
        return marked or self._core.store.ruled_out.has("session", session)
