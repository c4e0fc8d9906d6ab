"""Staging an import: which instincts come in, and where."""

import os
import re
from functools import cache, partial

from msgspec.structs import replace

from learnctl_learning.lessons import sharing
from learnctl_learning.lessons.confidence import strength
from learnctl_learning.lessons.lesson import RETIRED, Lesson
from learnctl_protocol.messages.instincts import Arrival, EccProject, Entry, Imported, Remark
from learnctl_state.clock import local_day
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons
from learnctl_state.projects.projects import Projects
from learnctl_state.repositories.resolver import GLOBAL, Project, project_id, remote_key


class Importer:
    """`consider` every entry, then `stage` each of `chosen`."""

    def __init__(self, changes: Changes, min_confidence: float, *, dry_run: bool) -> None:
        self.result = Imported([], [], [], [], dry_run)
        self.chosen: dict[tuple[str, str], tuple[Project, Lesson]] = {}
        self._changes, self._store = changes, changes.store
        self._min_confidence = min_confidence
        self._spellings = cache(partial(lessons.ids_by_lower_case, self._store))

    def consider(self, entry: Entry, project: Project) -> None:
        try:
            lesson = sharing.admitted(entry.header, entry.body, local_day(self._store.clock()))
        except ValueError as error:
            self.result.problems.append(Remark(entry.source, str(error)))
            return
        if caveat := sharing.caveat(entry.header, lesson):
            self.result.notes.append(Remark(lesson.id, caveat))
        key = (project.id, lesson.id.lower())  # some file systems know no case
        if key in self.chosen:
            lesser, lesson = sorted((lesson, self.chosen[key][1]), key=_standing)
            self.result.skipped.append(Remark(lesser.id, "the source has this id more than once"))
        self.chosen[key] = project, lesson

    def stage(self, project: Project, lesson: Lesson) -> None:
        there = self._named(project.id, lesson.id)
        if reason := self._objection(project, lesson, there):
            self.result.skipped.append(Remark(lesson.id, reason))
            return
        replaced = there.lesson if there and there.lesson.status not in RETIRED else None
        if there:
            lesson = replace(lesson, id=there.lesson.id)
        if replaced and replaced.fingerprint == lesson.fingerprint:
            lesson = replace(replaced, confidence=lesson.confidence, status=lesson.status)
        lessons.stage(self._changes, project.id, lesson)
        self._changes.report.append(f"{'Replaced' if replaced else 'Imported'}: {lesson.line}")
        self.result.imported.append(
            Arrival(
                lesson.id,
                project.id,
                project.name,
                lesson.trigger,
                lesson.text,
                lesson.confidence or 0,
                lesson.status,
                replaced.line if replaced else None,
            )
        )

    def _named(self, project: str, name: str) -> lessons.Stored | None:
        """The lesson with this id in any letter case."""
        if (other := self._spellings(project).get(name.lower())) is None:
            return None
        return lessons.get(self._store, project, name) or lessons.get(self._store, project, other)

    def _objection(self, project: Project, lesson: Lesson, there: lessons.Stored | None) -> str:
        confidence = lesson.confidence or 0
        if confidence < self._min_confidence:
            return "its confidence is below --min-confidence"
        if lesson.status in RETIRED:
            return f"the source marks it {lesson.status}"
        if lessons.is_ruled_out(self._store, project.id, lesson):
            return "you forgot, rejected or undid it"
        if there is None:
            taken = any(
                map(self._changes.state, lessons.paths_of(self._store, project.id, lesson.id))
            )
            return "a file with its name is here, and cannot be read" if taken else ""
        old = there.lesson
        if old.kind == "fact":
            return "a fact here has its id"
        if old.status in RETIRED:
            return f"it is {old.status} here" if old.fingerprint == lesson.fingerprint else ""
        if old.status == "active" and lesson.status == "pending":
            return "it is in force here, and only pending in the source"
        if confidence <= max(strength(old, there.standing), old.confidence or 0):
            return "it is already here, with at least this confidence"
        return ""


def project_for(projects: Projects, ecc: EccProject) -> Project:
    """Finds the project by its folder or remote, as older versions of ECC made other ids."""
    if ecc.id == GLOBAL.id:
        return GLOBAL
    root = ecc.root if os.path.isabs(ecc.root) else ""
    found = projects.resolve(root) if os.path.isdir(root) else None
    remote = remote_key(ecc.remote)
    if found and (found.remote or not remote):
        return found
    if remote or root:
        name = ecc.name or (remote or root).rpartition("/")[2]
        return Project(project_id(remote or root), name, root, remote)
    return projects.get(ecc.id if re.fullmatch("[0-9a-f]{12}", ecc.id) else project_id(ecc.id))


def _standing(lesson: Lesson) -> tuple[bool, float]:
    return lesson.status == "active", lesson.confidence or 0
