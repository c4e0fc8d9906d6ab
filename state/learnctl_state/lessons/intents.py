"""What can be proposed for a lesson."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec.structs import replace

from learnctl_learning.drafts.draft_file import Home
from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.lesson import Lesson
from learnctl_protocol.errors import Refusal
from learnctl_state.history.changes import Changes
from learnctl_state.history.effects import Effect
from learnctl_state.lessons import destinations, lessons
from learnctl_state.lessons.destinations import Note
from learnctl_state.lessons.evidence import Cite
from learnctl_state.proposals.intent import Intent

_FILES = ("claude-md", "agents-md", "rule", "auto-memory")


class UseLesson(Intent, frozen=True, tag="use_lesson"):
    """Tell the agent of a lesson, or move it `to` a home that does."""

    lesson: str
    to: Home | None = None
    replaces: str = ""
    """A lesson that it supersedes."""
    contradicts: str = ""
    """A lesson that it only weakens, by the quotes `against` it."""
    against: Sequence[Evidence] = ()

    def stage(self, changes: Changes, project: str) -> None:
        lesson = _read(changes, project, self.lesson)
        if self.to is None or self.to == "memory":
            stated = lesson.stated or bool(self.to)
            lesson = replace(lesson, status="active", stated=stated, superseded_by="")
        else:
            destinations.place(changes, project, self.to, Note.of(lesson.id, lesson.wording))
            if self.to == "ideas" and lesson.status != "pending":
                return
            # A file may reach only some hosts. A briefing leaves out what its session's files say.
            shared = len(changes.store.host.all) > 1 and self.to in _FILES
            lesson = replace(lesson, status="active" if shared else "archived")
        lessons.stage(changes, project, lesson)
        if self.replaces and self._reaches_the_agent():
            # A global lesson is superseded in this project alone, by a retired copy that hides it.
            _, old = lessons.read_in_force(changes, project, self.replaces)
            if old:
                old = replace(old, status="superseded", superseded_by=lesson.id)
                lessons.stage(changes, project, old)

    def stage_approval(self, changes: Changes, project: str) -> None:
        _mark_approved(changes, project, self.lesson)

    def stage_rejection(self, changes: Changes, project: str) -> None:
        """If it was kept beside a lesson that it may contradict, that earlier lesson wins."""
        lesson = lessons.read(changes, project, self.lesson)
        if lesson and self.replaces and lesson.differs_from == self.replaces:
            lessons.stage(
                changes,
                project,
                replace(lesson, status="superseded", superseded_by=self.replaces, differs_from=""),
            )

    def effects(self, project: str) -> list[Effect]:
        if not (self.contradicts and self._reaches_the_agent()):
            return []
        return [Cite(ItemId(project, self.contradicts), self.against, against=True)]

    def item(self, project: str) -> ItemId:
        return ItemId(project, self.lesson)

    def home(self) -> Home | None:
        return self.to

    def toward(self, home: Home) -> Intent:
        return replace(self, to=home)

    def _reaches_the_agent(self) -> bool:
        return self.to not in ("archive", "ideas")


class RewordLesson(Intent, frozen=True, tag="reword_lesson"):
    """Give a lesson new words, and put it to use. It is not renewed over a person's own edit."""

    renewable: ClassVar[bool] = False
    lesson: str
    text: str = ""
    trigger: str = ""
    key: str = ""
    stated: bool = False

    def stage(self, changes: Changes, project: str) -> None:
        lessons.stage(changes, project, self.applied_to(_read(changes, project, self.lesson)))

    def stage_approval(self, changes: Changes, project: str) -> None:
        _mark_approved(changes, project, self.lesson)

    def applied_to(self, old: Lesson) -> Lesson:
        return replace(
            old,
            status="active",
            superseded_by="",
            text=self.text,
            trigger=self.trigger,
            key=self.key or old.key,
            stated=self.stated or old.stated,
        )

    def item(self, project: str) -> ItemId:
        return ItemId(project, self.lesson)


def _mark_approved(changes: Changes, project: str, lesson_id: str) -> None:
    lesson = lessons.read(changes, project, lesson_id)
    if lesson and lesson.status == "active" and not lesson.stated:
        lessons.stage(changes, project, replace(lesson, approved=True))


def _read(changes: Changes, project: str, lesson_id: str) -> Lesson:
    if lesson := lessons.read(changes, project, lesson_id):
        return lesson
    raise Refusal(f"The lesson {lesson_id} is gone.")
