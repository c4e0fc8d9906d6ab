"""Staging a suggestion from what it says: a draft or a lesson and its home, or an edit.

Such a suggestion can be staged again at any time, against the files as they then are. That is how
it is retargeted, and how it outlives the approval of another for the same file.
"""

import re
from pathlib import Path

from msgspec.structs import replace

from learnctl_learning.drafts.draft_file import Draft, Home
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.review import instruction_edits
from learnctl_learning.text import clip, one_line
from learnctl_protocol.errors import Refusal
from learnctl_state.drafts import drafts
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lessons
from learnctl_state.review import destinations
from learnctl_state.review.destinations import Note
from learnctl_state.review.proposals import Suggestion
from learnctl_state.store import Store

_UNCHECKED = "Nothing that you said in a session was found to back it."


def of_draft(store: Store, project: str, draft_id: str, draft: Draft) -> Suggestion:
    quotes = evidence.of(store, project, Lesson(drafts.item(draft_id), "fact", ""))
    return Suggestion(
        kind="judgement",
        actor="reflect",
        project=project,
        target=f"draft {draft_id}",
        title=f"{draft.type.capitalize() or 'Draft'}: {draft.title or draft_id}",
        fingerprint=draft.fingerprint,
        reason=draft.happened,
        evidence=quotes,
        doubt=draft.doubt or ("" if any(q.speaker == "user" for q in quotes) else _UNCHECKED),
        draft=draft_id,
        to=draft.home,
    )


def of_lesson(store: Store, project: str, lesson: Lesson) -> Suggestion:
    quotes = evidence.of(store, project, lesson)
    return Suggestion(
        kind="lesson",
        actor=lesson.source or "user",
        project=project,
        target=f"lesson {lesson.id}",
        title=f"New {lesson.kind}: {lesson.line}",
        fingerprint=lesson.fingerprint,
        evidence=quotes,
        doubt="" if any(quote.speaker == "user" for quote in quotes) else _UNCHECKED,
        lesson=lesson.id,
    )


def suggested_home(lesson: Lesson, project: str) -> Home:
    """A truth about the machine is private; a habit is a rule; the rest is for the whole team."""
    if lesson.expires and project != "global":
        return "auto-memory"
    return "rule" if lesson.trigger else "claude-md"


def is_restageable(suggestion: Suggestion) -> bool:
    return bool(suggestion.to or suggestion.text or suggestion.replaces or suggestion.improvement)


def stage(changes: Changes, suggestion: Suggestion) -> None:
    project, home = suggestion.project, suggestion.to
    if suggestion.draft and home:
        _draft(changes, project, suggestion.draft, home)
    elif suggestion.lesson:
        _lesson(changes, project, suggestion.lesson, home)
    elif suggestion.improvement:
        suggestion.improvement.stage_again(changes, project, suggestion.skill)
    elif home:
        text = suggestion.text
        destinations.place(changes, project, home, Note(text, clip(one_line(text), 100), text))
    else:
        _edit(changes, Path(suggestion.target), suggestion)


def _draft(changes: Changes, project: str, draft_id: str, home: Home) -> None:
    draft = drafts.read(changes, project, draft_id)
    if draft is None:
        raise Refusal(f"The draft {draft_id} is gone.")
    name = re.sub(r"(?:^draft)?-[0-9a-f]{6}$", "", draft_id)
    note = Note(name, draft.title, draft.lesson, draft.happened, drafts.item(draft_id))
    destinations.place(changes, project, home, note)
    drafts.set_status(changes, project, draft_id, "archived" if home == "archive" else "promoted")


def _lesson(changes: Changes, project: str, lesson_id: str, home: Home | None) -> None:
    """A lesson that moves out is archived, so that the agent is not told it twice."""
    lesson = lessons.read(changes, project, lesson_id)
    if lesson is None:
        raise Refusal(f"The lesson {lesson_id} is gone.")
    if home is None or home == "memory":
        stated = lesson.stated or bool(home)
        lesson = replace(lesson, status="active", stated=stated, superseded_by="")
    else:
        text = lesson.wording
        destinations.place(changes, project, home, Note(lesson.id, clip(one_line(text), 100), text))
        if home == "ideas" and lesson.status != "pending":
            return
        lesson = replace(lesson, status="archived")
    lessons.stage(changes, project, lesson)


def _edit(changes: Changes, path: Path, edit: Suggestion) -> None:
    text = destinations.read_text(changes, path)
    if not edit.replaces:
        changes.write(path, instruction_edits.add(text, edit.text, edit.section))
    elif (new := instruction_edits.replace(text, edit.replaces, edit.text)) is not None:
        changes.write(path, new)
    else:
        raise Refusal(f"{path} no longer has the lines that this would replace.")
