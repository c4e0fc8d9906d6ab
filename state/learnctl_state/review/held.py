"""Drafts and new lessons, whose own files say that they wait for a person.

Such an item is *held*. Its proposal is only its place in the queue, and is made again from the file
whenever that changes. The queue asks both kinds the same questions.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from learnctl_learning.drafts import draft_file
from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.lesson import LINE_LIMIT, RETIRED, Lesson
from learnctl_learning.text import one_line
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.review import Editable
from learnctl_state.drafts import drafts
from learnctl_state.drafts.intents import PromoteDraft
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lessons
from learnctl_state.lessons.intents import UseLesson
from learnctl_state.proposals import proposals
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.store import Store

UNUSABLE = (Refusal, OSError, ValueError)
"""What staging raises for a file that cannot be read, parsed or written to."""

_UNCHECKED = "Nothing that you said in a session was found to back it."


class Held(ABC):
    """A draft or a lesson, which may have stopped waiting."""

    def __init__(self, store: Store, item: ItemId) -> None:
        self.store, self.item = store, item
        self.project, self.name = item.project, item.name

    @abstractmethod
    def waits(self) -> bool: ...

    @abstractmethod
    def suggestion(self, earlier: Sequence[Suggestion] = ()) -> Suggestion | None:
        """A suggestion made from the file as it is now, with the intent of any `earlier` ones."""

    @abstractmethod
    def is_moot(self, proposal: Proposal) -> bool:
        """Whether it has been put to use, or put away, by other means than this proposal."""

    @abstractmethod
    def paths(self) -> list[Path]: ...

    @abstractmethod
    def wording(self) -> Editable:
        """The text that editing its proposal opens."""

    @abstractmethod
    def reword(self, changes: Changes, text: str) -> None: ...

    @abstractmethod
    def archive(self, changes: Changes) -> None: ...

    def flaw(self) -> str:
        """What a person should know is wrong with its file."""
        return ""


class _Draft(Held):
    def waits(self) -> bool:
        return drafts.status(self.store, self.project, self.name) == "draft"

    def suggestion(self, earlier: Sequence[Suggestion] = ()) -> Suggestion | None:
        if (draft := drafts.read(Changes(self.store), self.project, self.name)) is None:
            return None
        quotes = evidence.of_items(self.store, [self.item])
        return Suggestion(
            intent=earlier[-1].intent if earlier else PromoteDraft(self.name, draft.home),
            kind="judgement",
            actor="reflect",
            project=self.project,
            target=f"draft {self.name}",
            title=f"{draft.type.capitalize() or 'Lesson'}: {draft.title or self.name}",
            fingerprint=draft.fingerprint,
            reason=draft.happened,
            evidence=quotes,
            doubt=draft.doubt or doubt_of(quotes),
        )

    def is_moot(self, proposal: Proposal) -> bool:
        return not self.waits()

    def paths(self) -> list[Path]:
        return [drafts.path_of(self.store, self.project, self.name)]

    def wording(self) -> Editable:
        text = self._text(Changes(self.store))
        draft = draft_file.parse(text)
        return Editable(f"{self.name}.md", text if draft.problem else draft.lesson + "\n")

    def reword(self, changes: Changes, text: str) -> None:
        if not text.startswith("---"):
            old = self._text(changes)
            whole = draft_file.parse(old).problem and draft_file.has_sections(text)
            text = text if whole else draft_file.with_lesson(old, text)
        if len(text.encode()) > draft_file.FILE_LIMIT:
            raise Refusal(f"A draft holds up to {draft_file.FILE_LIMIT // 1024} KiB.")
        changes.write(self.paths()[0], text)

    def archive(self, changes: Changes) -> None:
        PromoteDraft(self.name, "archive").stage(changes, self.project)

    def flaw(self) -> str:
        draft = drafts.read(Changes(self.store), self.project, self.name)
        return f"The draft is flagged: {draft.problem}." if draft and draft.problem else ""

    def _text(self, changes: Changes) -> str:
        (path,) = self.paths()
        try:
            return drafts.decode(changes.read(path) or b"")
        except ValueError as error:
            raise Refusal(f"{path} cannot be edited here: {error}.", "Correct the file.") from None


class _Lesson(Held):
    def waits(self) -> bool:
        lesson = self._lesson()
        return lesson is not None and lesson.status == "pending"

    def suggestion(self, earlier: Sequence[Suggestion] = ()) -> Suggestion | None:
        if (lesson := self._lesson()) is None:
            return None
        title = f"New lesson: {lesson.line}"
        uses = [each.intent for each in earlier if isinstance(each.intent, UseLesson)]
        intent = uses[-1] if uses else UseLesson(lesson.id)
        if earlier:
            return replace(earlier[-1], intent=intent, title=title, fingerprint=lesson.fingerprint)
        quotes = evidence.of(self.store, self.project, lesson)
        return Suggestion(
            intent=intent,
            kind="lesson",
            actor=lesson.source or "user",
            project=self.project,
            target=f"lesson {lesson.id}",
            title=title,
            fingerprint=lesson.fingerprint,
            evidence=quotes,
            doubt=doubt_of(quotes),
        )

    def is_moot(self, proposal: Proposal) -> bool:
        if not proposals.changed(self.store, proposal):
            return False
        lesson = self._lesson()
        if lesson is None or lesson.status in RETIRED:
            return True
        same = lesson.fingerprint == proposal.latest.fingerprint
        return lesson.status == "active" and (same or self._was_pending(proposal))

    def paths(self) -> list[Path]:
        return lessons.paths_of(self.store, self.project, self.name)

    def wording(self) -> Editable:
        return Editable(f"{self.name}.md", self._present().text + "\n")

    def reword(self, changes: Changes, text: str) -> None:
        if len(one_line(text)) > LINE_LIMIT:
            raise Refusal(f"A lesson holds up to {LINE_LIMIT} characters.")
        lessons.stage(changes, self.project, replace(self._present(), text=text.strip()))

    def archive(self, changes: Changes) -> None:
        UseLesson(self.name, "archive").stage(changes, self.project)

    def _lesson(self) -> Lesson | None:
        with suppress(*UNUSABLE):
            return lessons.read(Changes(self.store), self.project, self.name)
        return None

    def _present(self) -> Lesson:
        if lesson := self._lesson():
            return lesson
        raise Refusal(f"The lesson {self.name} is gone.")

    def _was_pending(self, proposal: Proposal) -> bool:
        own = self.paths()
        for path, before, _ in proposals.files(self.store, proposal):
            with suppress(ValueError):
                if before and path in own and lessons.parse(before.data, path).status == "pending":
                    return True
        return False


def of(store: Store, item: ItemId) -> Held:
    return _Draft(store, item) if item.kind == "draft" else _Lesson(store, item)


def about(store: Store, proposal: Proposal) -> Held | None:
    """The draft or lesson that a proposal is about, whether or not that waits."""
    item = proposal.latest.item
    return of(store, item) if item and item.kind != "skill" else None


def behind(store: Store, proposal: Proposal) -> Held | None:
    """The draft or lesson that a proposal is about, if it still waits."""
    found = about(store, proposal)
    return found if found and found.waits() else None


def waiting(store: Store, project: str) -> list[Held]:
    items = [ItemId.of("draft", project, name) for name in drafts.ids(store, project)]
    items += [ItemId(project, name) for name in lessons.pending(store, project)]
    return [each for item in items if (each := of(store, item)).waits()]


def doubt_of(quotes: Sequence[Evidence]) -> str:
    return "" if any(quote.speaker == "user" for quote in quotes) else _UNCHECKED
