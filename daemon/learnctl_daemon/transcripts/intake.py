"""Which of the steps that were read are stored, and in which project."""

import os
from itertools import groupby

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Features
from learnctl_protocol.messages.projects import Place
from learnctl_state.hosts import formats, profiles
from learnctl_state.hosts.profiles import Profile
from learnctl_state.repositories.resolver import (
    GLOBAL,
    Project,
    Undecided,
    project_at,
    remote_key,
)
from learnctl_state.transcripts import turns
from learnctl_state.transcripts.transcript_file import Position, Slice


class Intake:
    """Stores slices during one spell of reading, and caches each folder's project for it."""

    def __init__(self, core: Core, listener: Features) -> None:
        self._core, self._listener = core, listener
        self._projects: dict[tuple[str, str], Project | None] = {}
        """By folder and where its session began. None where learnctl is off."""
        self._config = core.config
        self._owners: dict[str, Profile | None] = {}
        self._noted: set[tuple[Project, str]] = set()

    async def can_place(self, read: Slice) -> bool:
        """Find the projects of a slice's steps. If one cannot be told, the slice has to wait."""
        for cwd in {read.start, *(step.cwd for step in read.steps)}:
            if (cwd, read.start) not in self._projects:
                try:
                    self._projects[cwd, read.start] = await self._project(cwd, read)
                except Undecided:
                    return False
        return True

    def store(self, read: Slice) -> Position:
        """Store a slice's steps, and return the position to save.

        Call it after `can_place`, in the transaction that moves the offset.
        """
        core, store, consent = self._core, self._core.store, self._core.consent
        profile = self._owner(read.position.path)
        consents = [consent, profile.consent] if profile else [consent]
        private = profile is not None and profile.private
        # Skipped steps count as seen too, so that a fork of their session cannot bring them in.
        unseen = set(map(id, turns.unseen(store, read.steps)))
        for (session, cwd, agent), run in groupby(read.steps, key=lambda step: step.whereabouts):
            project = self._on(cwd, read.start)
            if project is None or self._is_skipped(session):
                continue
            steps = [step for step in run if not store.ruled_out.has("record", step.uuid)]
            new = [step for step in steps if id(step) in unseen]
            for each in consents:
                new = [step for step in new if each.covers(step.at)]
            # A file that is read again, as after an upgrade, may show mistakes that were missed.
            again = [step for step in steps if id(step) not in unseen]
            if again:
                again = turns.still_stored(store, project.id, again)
            if new and (project, cwd) not in self._noted:
                self._noted.add((project, cwd))
                core.projects.note(project, cwd)
            if new and not (agent or private):
                turns.add(store, project.id, new, profile.folder if profile else "")
                self._listener.on_steps(project, new)
            if calls := [step for step in again + new if step.kind == "tool"]:
                self._listener.on_calls(project, calls, read.start)
        if read.last and self._on(read.start, read.start) is None:
            return read.position.without("calls", "queue")
        if self._is_skipped(formats.session_of(read.position.path)):
            return read.position.without("queue")  # its calls are needed to mark their steps seen
        return read.position

    def _owner(self, path: str) -> Profile | None:
        folder = os.path.dirname(path)
        if folder not in self._owners:
            self._owners[folder] = profiles.owner(self._core.store.host.profiles, path)
        return self._owners[folder]

    async def _project(self, cwd: str, read: Slice) -> Project | None:
        core = self._core
        if core.config.excludes(GLOBAL, cwd):  # such a folder is not even looked at
            return None
        project = await core.projects.look(cwd, read.start)
        if project.is_gone and (remote := remote_key(read.position.remote)):
            recorded = project_at(Place(project.root, remote))
            if core.is_off(recorded) or core.config.may_have_been_excluded(project.root, remote):
                return None
        return None if core.is_off(project, cwd) else project

    def _on(self, cwd: str, start: str) -> Project | None:
        project = self._projects.get((cwd, start))
        switched = self._config is not self._core.config
        return None if project and switched and self._core.is_off(project, cwd) else project

    def _is_skipped(self, session: str) -> bool:
        marked = os.path.isfile(os.path.join(self._core.paths.skipped, session))
        return marked or self._core.store.ruled_out.has("session", session)
