"""What a `forget` is aimed at, and what goes with it."""

import difflib
from dataclasses import dataclass, field
from pathlib import Path

from learnctl_learning.forgetting.words import Words
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_protocol.errors import Refusal
from learnctl_state.lessons import evidence, lessons, remembered
from learnctl_state.lessons.lessons import Stored
from learnctl_state.mistakes import fixes
from learnctl_state.projects.projects import Projects
from learnctl_state.store import Store

TEXT_LIMIT = 2000
_SHORTEST_TEXT = 3  # in UTF-8 bytes
_TELLING = 12  # in UTF-8 bytes. A shorter lesson, quote or id turns up elsewhere by chance


@dataclass
class Target:
    words: Words = field(default_factory=Words)
    """They go from everything."""
    quotes: Words = field(default_factory=Words)
    """They go from everything but other lessons and skills."""
    echoes: Words = field(default_factory=Words)
    """They go from logs, proposals and the history of changes."""
    session: str = ""
    fix: Mistake | None = None
    items: set[ItemId] = field(default_factory=set)
    """Lessons, drafts and fixes, as evidence and deliveries name them."""
    paths: set[Path] = field(default_factory=set)
    """Library files that go whole, with their earlier versions."""
    records: set[str] = field(default_factory=set)
    fingerprints: set[str] = field(default_factory=set)
    named: list[str] = field(default_factory=list)
    """What goes whole, for the person who is asked."""
    lesson: Lesson | None = None
    """The one that was asked for by its id."""
    kept: set[Path] = field(default_factory=set)
    """Library files and folders that owe nothing to that lesson, whatever words they have."""

    def take(self, store: Store, stored: Stored) -> None:
        """Add a lesson."""
        project, lesson = stored.project, stored.lesson
        if stored.item not in self.items:
            home = Projects(store).get(project).name
            self.named.append(f"{lesson.kind} {lesson.id} ({home}): {lesson.line}")
        self.items.add(stored.item)
        self.paths.update(lessons.paths_of(store, project, lesson.id))
        self.echoes |= _telling(lesson.id, lesson.text)
        if not self.session:  # another session may teach it again
            self.fingerprints.add(lesson.fingerprint)

    def spare(self, store: Store, stored: Stored) -> None:
        """Leave a lesson that has the words as it is, with its quotes and its history."""
        project, lesson = stored.project, stored.lesson
        cited = evidence.of(store, project, lesson)
        quotes = (each.quote for each in cited if each.uuid not in self.records)
        self.kept.update(lessons.paths_of(store, project, lesson.id))
        self.words |= Words(besides=[*text_of(lesson).split("\0"), *quotes])

    def is_apart(self, stored: Stored) -> bool:
        """Whether this is another lesson than the one asked for, and was not made of it."""
        project, lesson = stored.project, stored.lesson
        if self.lesson is None or lesson.fingerprint == self.lesson.fingerprint:
            return False
        return self.items.isdisjoint(evidence.owners(project, lesson))

    def keeps(self, path: Path) -> bool:
        return path not in self.paths and not self.kept.isdisjoint((path, *path.parents))

    def cited_by(self, project: str, lesson: Lesson) -> set[str]:
        """Which of the ids in another lesson's header are those of lessons that go."""
        cited = (*lesson.merged, lesson.superseded_by)
        return {name for name in cited if ItemId.cited(name, project) in self.items}


def of_lesson(store: Store, stored: Stored) -> Target:
    """With the lessons that were merged into it, and the records that it was learned from."""
    target = Target(lesson=stored.lesson)
    for project, item in evidence.owners(stored.project, stored.lesson):
        if each := lessons.get(store, project, item):
            target.take(store, each)
            target.words |= _telling(*{each.lesson.text, each.lesson.line})
        target.items.add(ItemId(project, item))
    cited = evidence.of(store, stored.project, stored.lesson)
    target.records = {each.uuid for each in cited} | remembered.records(store, cited)
    target.quotes = _telling(*{each.quote for each in cited if each.speaker == "user"})
    return target


def of_fix(store: Store, fix: Mistake) -> Target:
    return Target(
        quotes=Words({each.summary for each in fix.stumbles if each.remedy}),
        fix=fix,
        items={ItemId(fix.project, fix.id)},
        paths={fixes.approval_path(store, fix)},
        records={each.remedy.uuid if each.remedy else each.uuid for each in fix.stumbles},
        fingerprints=set(fix.marks),
        named=[f"{fix.id}: {fix.sentence}"],
    )


def of_session(store: Store, start: str) -> Target:
    """By its id or the start of it, with the lessons that rest on it alone."""
    known = store.db.column(
        "SELECT session FROM sessions UNION SELECT session FROM evidence WHERE session != ''"
    )
    start = start.strip().lower()
    found = [session for session in known if session.lower() == start] or [
        session for session in known if len(start) >= 4 and session.lower().startswith(start)
    ]
    if len(found) != 1:
        near = found[:3] or difflib.get_close_matches(start, known, 3)
        raise Refusal(
            f"{'Several sessions start with' if found else 'There is no session'} {start}.",
            f"Did you mean {' or '.join(near)}?" if near else "`learnctl search` shows sessions.",
        )
    target = Target(session=found[0], quotes=_telling(found[0]))
    for stored in lessons.seen_in(store, target.session):
        sources = {each.session for each in evidence.of(store, stored.project, stored.lesson)}
        if sources == {target.session}:
            target.take(store, stored)
    return target


def of_text(text: str) -> Target:
    words = Words([text.strip()])
    if len(text) > TEXT_LIMIT:
        raise Refusal(f"The text is over {TEXT_LIMIT:,} characters.", "A telling part is enough.")
    if not words.texts or len(text.strip().encode()) < _SHORTEST_TEXT:
        raise Refusal("That is too short: it would match nearly everything.", "Give more of it.")
    return Target(words=words)


def text_of(lesson: Lesson) -> str:
    """All of a lesson but the names of its fields."""
    parts = (lesson.id, lesson.trigger, lesson.text, lesson.line, lesson.key, lesson.domain)
    return "\0".join([*parts, lesson.before, lesson.after, *map(": ".join, lesson.extra)])


def _telling(*texts: str) -> Words:
    return Words(text for text in texts if len(text.encode()) >= _TELLING)
