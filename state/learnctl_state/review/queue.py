"""Keeping the review queue true to the files.

A draft or a pending lesson is *held*: its file waits for a person, and its proposal is only its
place in the queue. One that has no place gets one when there is room, unless it has expired or its
approval was undone, and at once if a person asks for it by its id.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from msgspec.structs import replace

from learnctl_learning.lessons.lesson import RETIRED, Lesson, is_valid_id
from learnctl_protocol.errors import Refusal
from learnctl_state.drafts import drafts
from learnctl_state.files import read_state
from learnctl_state.history import operations, snapshots
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.lessons import lessons
from learnctl_state.review import promotion, proposals
from learnctl_state.review.proposals import Proposal, Suggestion
from learnctl_state.settings import Review
from learnctl_state.store import Store

UNUSABLE = (Refusal, OSError, ValueError)
"""What staging raises for a file that cannot be read, parsed or written to."""


class Held(NamedTuple):
    id: str
    kind: Literal["draft", "lesson"]
    project: str
    why: Literal["no_room", "expired", "undone"] = "no_room"


def unqueued(store: Store, project: str) -> Iterator[Held | None]:
    """None stands for a file that was looked at and is not, so that a caller can pause."""
    for name in drafts.ids(store, project):
        waits = drafts.status(store, project, name) == "draft"
        yield _outside(store, Held(name, "draft", project)) if waits else None
    pending = "SELECT id FROM lessons WHERE project = ? AND status = 'pending' ORDER BY mtime, id"
    for name in store.db.column(pending, project):
        yield _outside(store, Held(name, "lesson", project))


def _outside(store: Store, held: Held) -> Held | None:
    last = proposals.last_about(store, held.project, held.id)
    if last and last.state in proposals.NEXT:
        return None
    if last and last.state == "rejected":  # that archived the file, so it was taken back
        return held
    if last and last.state == "expired":
        return held._replace(why="expired")
    if (now := suggestion_for(store, held)) is None:
        return None
    marks = [*(last.fingerprints if last else ()), now.fingerprint]
    undone = any(store.ruled_out.has("item", mark) for mark in marks)
    return held._replace(why="undone") if undone else held


def fill(store: Store, limits: Review, project: str) -> Iterator[None]:
    """Give held items the room that there is, one for each turn of the iteration."""
    for held in unqueued(store, project):
        if held and held.why == "no_room":
            if proposals.room(store, limits) <= 0:
                return
            enqueue(store, held)
        yield


def enqueue(store: Store, held: Held) -> Proposal | None:
    """None if it is not held after all."""
    suggestion = suggestion_for(store, held)
    if suggestion is None:
        return None
    store.ruled_out.remove("item", [suggestion.fingerprint])
    files = []
    with suppress(*UNUSABLE):  # it is then listed with the reason, and can be retargeted
        files = staged(store, [suggestion])
    return proposals.add(store, [suggestion], files)


def numbered(store: Store, name: str) -> Proposal | None:
    """None if the name is no number."""
    number = name.strip().removeprefix("#")
    return proposals.get(store, int(number)) if number.isdecimal() and len(number) < 16 else None


def find(store: Store, projects: Sequence[str], name: str) -> Proposal | None:
    """The open proposal that a person means by a number, or by a held item's id."""
    if proposal := numbered(store, name):
        if proposal.state not in proposals.NEXT:
            raise proposals.closed(proposal)
        return proposal
    for project in projects if is_valid_id(name) else ():
        draft = drafts.named(store, project, name)
        for held in (Held(name, "lesson", project), Held(draft or name, "draft", project)):
            last = proposals.last_about(store, project, held.id)
            if found := last if last and last.state in proposals.NEXT else enqueue(store, held):
                return found
    return None


def check(store: Store, proposal: Proposal, *, looking: bool) -> None:
    """Bring a proposal's state up to date.

    A held item does not go stale: it is staged again when a person is `looking`, so that what they
    approve is what they saw.
    """
    files, changed = proposals.files(store, proposal), proposals.changed(store, proposal)
    if is_spent(store, proposal):
        proposals.move(store, proposal, "withdrawn")
    elif proposal.latest.draft or pending_lesson(store, proposal):
        if looking and (changed or not files):
            renew(store, proposal)
    elif changed and by_own_hand(store, changed):
        renew(store, proposal)
    elif (proposal.state == "stale") != bool(changed):
        proposals.move(store, proposal, "stale" if changed else "waiting")


def renew(store: Store, proposal: Proposal) -> None:
    """Stage it again against the files as they are now, or else mark it stale."""
    suggestions, latest = proposal.suggestions, proposal.latest
    kept: list[FileChange] = []
    with suppress(*UNUSABLE):
        if latest.draft and (
            now := suggestion_for(store, Held(latest.draft, "draft", latest.project))
        ):
            suggestions = [replace(now, to=latest.to)]
            proposals.revise(store, proposal, suggestions, [])
        elif not latest.to and (lesson := pending_lesson(store, proposal)):
            if changed := proposals.changed(store, proposal):
                kept = [c for c in proposals.files(store, proposal) if c not in changed]
            now = promotion.of_lesson(store, proposal.project, lesson)
            suggestions = [replace(latest, title=now.title, fingerprint=now.fingerprint)]
        elif not all(map(promotion.is_restageable, suggestions)):
            raise Refusal("Only its pass can work it out again.")
        proposals.revise(store, proposal, suggestions, staged(store, suggestions, kept))
    if proposals.changed(store, proposal):
        proposals.move(store, proposal, "stale")


def staged(
    store: Store, suggestions: Sequence[Suggestion], kept: Sequence[FileChange] = ()
) -> list[FileChange]:
    changes = Changes(store)
    changes.restore(kept)
    for suggestion in suggestions:
        promotion.stage(changes, suggestion)
    return changes.files


def by_own_hand(store: Store, changed: Sequence[FileChange]) -> bool:
    """Whether these files are just as the person's last approval or undo left them."""
    for change in changed:
        last = operations.touching(store, [change.path])[-1:]
        if not last or last[0].actor != operations.USER:
            return False
        left = {each.path: each.after for each in snapshots.load(store, "operation", last[0].id)}
        if read_state(change.path) != left[change.path]:
            return False
    return True


def pending_lesson(store: Store, proposal: Proposal) -> Lesson | None:
    """The held lesson that a proposal would activate, if it is about one."""
    lesson = (
        None if proposal.latest.draft else _lesson(store, proposal.project, proposal.latest.item)
    )
    return lesson if lesson and lesson.status == "pending" else None


def successor(store: Store, proposal: Proposal) -> Proposal | None:
    """The open proposal that now makes the same suggestion."""
    mark, others = proposal.latest.fingerprint, proposals.queued(store, [proposal.project])
    return next((other for other in others if mark in other.fingerprints), None)


def is_spent(store: Store, proposal: Proposal) -> bool:
    """Whether nothing is left of it to approve."""
    files = proposals.files(store, proposal)
    done = bool(files) and all(read_state(change.path) == change.after for change in files)
    return done or is_moot(store, proposal)


def is_moot(store: Store, proposal: Proposal) -> bool:
    """Whether its draft or lesson has been put to use, or put away, by other means."""
    latest = proposal.latest
    if latest.draft:
        return drafts.status(store, proposal.project, latest.draft) != "draft"
    if not latest.item or not proposals.changed(store, proposal):
        return False
    lesson = _lesson(store, proposal.project, latest.item)
    if lesson is None or lesson.status in RETIRED:
        return True
    same = lesson.fingerprint == latest.fingerprint
    return lesson.status == "active" and (same or _was_pending(store, proposal))


def _was_pending(store: Store, proposal: Proposal) -> bool:
    own = lessons.paths_of(store, proposal.project, proposal.latest.item)
    for path, before, _ in proposals.files(store, proposal):
        with suppress(ValueError):
            if before and path in own and lessons.parse(before.data, path).status == "pending":
                return True
    return False


def _lesson(store: Store, project: str, lesson_id: str) -> Lesson | None:
    with suppress(*UNUSABLE):
        return lessons.read(Changes(store), project, lesson_id) if lesson_id else None
    return None


def suggestion_for(store: Store, held: Held) -> Suggestion | None:
    if held.kind == "lesson":
        lesson = _lesson(store, held.project, held.id)
        if lesson and lesson.status == "pending":
            return promotion.of_lesson(store, held.project, lesson)
    elif (draft := drafts.read(Changes(store), held.project, held.id)) and draft.status == "draft":
        return promotion.of_draft(store, held.project, held.id, draft)
    return None
