"""Working out what a `forget` is aimed at, from what the person gave."""

import difflib

from learnctl_learning.drafts.draft_file import Draft
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.words import Words
from learnctl_protocol.errors import Refusal
from learnctl_state.drafts import drafts
from learnctl_state.lessons import evidence, lessons, remembered
from learnctl_state.lessons.lessons import Stored
from learnctl_state.mistakes import decisions
from learnctl_state.projects.projects import Projects
from learnctl_state.store import Store
from learnctl_state.target import Target
from learnctl_state.transcripts import turns

TEXT_LIMIT = 2000
_SHORTEST_TEXT = 3  # in UTF-8 bytes
_DISTINCTIVE_BYTES = 12  # a shorter lesson, quote or id turns up elsewhere by chance


def of_lesson(store: Store, stored: Stored) -> Target:
    """A lesson, the lessons that were merged into it, and the records that it was learned from."""
    target = Target(lesson=stored.lesson)
    for project, item in evidence.owners(stored.project, stored.lesson):
        if each := lessons.get(store, project, item):
            take(target, store, each)
            target.words |= _distinctive(*{each.lesson.text, each.lesson.line})
        target.items.add(ItemId(project, item))
    cited = evidence.of(store, stored.project, stored.lesson)
    target.records = {each.uuid for each in cited} | remembered.records(store, cited)
    target.quotes = _distinctive(*{each.quote for each in cited if each.speaker == "user"})
    return target


def of_mistake(store: Store, mistake: Mistake) -> Target:
    return Target(
        quotes=Words({each.summary for each in mistake.failures if each.cures}),
        also=lambda: decisions.forget(store, mistake),
        failure=mistake.key,
        items={ItemId(mistake.project, mistake.id)},
        paths=set(decisions.paths(store, mistake)),
        records={each.worked_uuid if each.cures else each.uuid for each in mistake.failures},
        fingerprints={
            *mistake.marks,
            *([mistake.question.fingerprint] if mistake.question else []),
        },
        named=[f"{mistake.id}: {mistake.text}"],
    )


def of_draft(store: Store, item: ItemId, draft: Draft) -> Target:
    cited = evidence.of_items(store, [item])
    return Target(
        quotes=_distinctive(*{each.quote for each in cited if each.speaker == "user"}),
        echoes=_distinctive(item.name, draft.title, draft.lesson),
        items={item},
        paths={drafts.path_of(store, item.project, item.name)},
        records={each.uuid for each in cited},
        fingerprints={draft.fingerprint},
        named=[f"{item.name}: {draft.title}"],
    )


def of_session(store: Store, start: str) -> Target:
    """The session whose id begins with `start`, and the lessons that rest on it alone."""
    known = sorted(turns.session_ids(store) | evidence.sessions(store))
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
    target = Target(session=found[0], quotes=_distinctive(found[0]))
    for stored in lessons.seen_in(store, target.session):
        sources = {each.session for each in evidence.of(store, stored.project, stored.lesson)}
        if sources == {target.session}:
            take(target, store, stored)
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


def _distinctive(*texts: str) -> Words:
    return Words(text for text in texts if len(text.encode()) >= _DISTINCTIVE_BYTES)


def take(target: Target, store: Store, stored: Stored) -> None:
    """Add a lesson to what is forgotten."""
    project, lesson = stored.project, stored.lesson
    if stored.item not in target.items:
        home = Projects(store).get(project).name
        target.named.append(f"lesson {lesson.id} ({home}): {lesson.line}")
    target.items.add(stored.item)
    target.paths.update(lessons.paths_of(store, project, lesson.id))
    target.echoes |= _distinctive(lesson.id, lesson.text)
    if not target.session:  # another session may teach it again
        mark = lessons.mark_in(project, lesson) if target.lesson else lesson.fingerprint
        target.fingerprints.add(mark)


def spare(target: Target, store: Store, stored: Stored) -> None:
    """Leave a lesson that has the words as it is, with its quotes and its history."""
    project, lesson = stored.project, stored.lesson
    cited = evidence.of(store, project, lesson)
    quotes = (each.quote for each in cited if each.uuid not in target.records)
    target.spared.add(stored.item)
    target.kept.update(lessons.paths_of(store, project, lesson.id))
    target.words |= Words(besides=[*text_of(lesson).split("\0"), *quotes])


def is_unrelated(target: Target, stored: Stored) -> bool:
    """Whether this lesson is neither the one to forget nor made from it."""
    project, lesson = stored.project, stored.lesson
    if target.lesson is None:
        return False
    here = any(item.project == project for item in target.items)
    if here and lesson.fingerprint == target.lesson.fingerprint:
        return False
    return target.items.isdisjoint(evidence.owners(project, lesson))
