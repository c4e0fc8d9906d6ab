"""Which of the steps that were read are stored, and in which project."""

import os
from collections.abc import Callable, Sequence
from itertools import groupby

from learnctl_daemon.core import Core
from learnctl_learning.transcripts.steps import Step
from learnctl_state.projects.resolver import GLOBAL, Project, Undecided
from learnctl_state.transcripts import turns
from learnctl_state.transcripts.transcript_file import Position, Slice

OnSteps = Callable[[Project, Sequence[Step]], None]


class Intake:
    """For one spell of reading, during which a folder is taken to stay in its project."""

    def __init__(self, core: Core, on_steps: OnSteps) -> None:
        self._core, self._on_steps = core, on_steps
        self._projects: dict[tuple[str, str], Project | None] = {}
        """By folder and where its session began. None where learnctl is off."""
        self._config = core.config
        self._noted: set[tuple[Project, str]] = set()

    async def can_place(self, read: Slice) -> bool:
        """Find the projects of a slice's steps. If one cannot be told, the slice has to wait."""
        for cwd in {read.start, *(step.cwd for step in read.steps)}:
            if (cwd, read.start) not in self._projects:
                try:
                    self._projects[cwd, read.start] = await self._project(cwd, read.start)
                except Undecided:
                    return False
        return True

    def store(self, read: Slice) -> Position:
        """After `can_place`, in the transaction that moves the offset. Returns where it goes."""
        core, store, consent = self._core, self._core.store, self._core.consent
        # Skipped steps count as seen too, so that a fork of their session cannot bring them in.
        steps = [step for step in turns.unseen(store, read.steps) if consent.covers(step.at)]
        for (session, cwd), group in groupby(steps, key=lambda step: (step.session, step.cwd)):
            project = self._on(cwd, read.start)
            if project is None or self._is_skipped(session):
                continue
            if kept := [step for step in group if not store.ruled_out.has("record", step.uuid)]:
                if (project, cwd) not in self._noted:
                    self._noted.add((project, cwd))
                    core.projects.note(project, cwd)
                turns.add(store, project.id, kept)
                self._on_steps(project, kept)
        off = read.last and self._on(read.start, read.start) is None
        return read.position.without_text() if off else read.position

    async def _project(self, cwd: str, start: str) -> Project | None:
        core = self._core
        if core.config.excludes(GLOBAL, cwd):  # such a folder is not even looked at
            return None
        project = await core.projects.look(cwd, start)
        return None if core.is_off(project, cwd) else project

    def _on(self, cwd: str, start: str) -> Project | None:
        project = self._projects.get((cwd, start))
        switched = self._config is not self._core.config
        return None if project and switched and self._core.is_off(project, cwd) else project

    def _is_skipped(self, session: str) -> bool:
        marked = os.path.isfile(os.path.join(self._core.paths.skipped, session))
        return marked or self._core.store.ruled_out.has("session", session)
