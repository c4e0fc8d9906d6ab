"""Keeping the review queue true to the files.

A held item that has no place in the queue gets one when there is room, unless it has expired or its
approval was undone, and at once if a person asks for it by its id.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from learnctl_learning.items import ItemId
from learnctl_learning.lessons.lesson import is_valid_id
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.review import HeldView
from learnctl_state.drafts import drafts
from learnctl_state.files import read_state
from learnctl_state.history import operations, snapshots
from learnctl_state.history.changes import FileChange
from learnctl_state.lessons.instruction_intents import MendLine
from learnctl_state.mistakes import mistakes
from learnctl_state.mistakes.intents import TellMistake
from learnctl_state.proposals import proposals
from learnctl_state.proposals.intent import Prepared
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.proposals.suggestion import Suggestion, staged
from learnctl_state.review import held
from learnctl_state.review.held import UNUSABLE
from learnctl_state.settings import Settings
from learnctl_state.store import Store

Why = Literal["no_room", "expired", "undone"]


def unqueued(store: Store, project: str) -> dict[ItemId, HeldView]:
    """The held items that have no place. It reads every one's file."""
    found = {}
    for each in held.waiting(store, project):
        last = proposals.last_about(store, each.item)
        if not (last and last.is_open) and (now := each.suggestion()):
            why = _why_unqueued(store, last, now)
            found[each.item] = HeldView(each.name, each.item.kind, project, why, now.title)
    return found


def outside(store: Store, settings: Settings, project: str) -> Iterator[HeldView]:
    """All that could still be approved, but has no place in the queue."""
    yield from unqueued(store, project).values()
    seen = {mark for each in proposals.queued(store, [project]) for mark in each.fingerprints}
    for proposal in reversed(proposals.lapsed(store, project)):
        mark = proposal.latest.fingerprint
        settled = mark in seen or store.ruled_out.has("item", mark)
        if settled or isinstance(proposal.latest.intent, TellMistake):
            continue
        seen.add(mark)
        if not (held.behind(store, proposal) or _has_nothing_left(store, proposal)):
            why = "expired" if proposal.state == "expired" else "no_room"
            yield HeldView(str(proposal.id), proposal.latest.kind, project, why, proposal.title)
    for mistake in mistakes.own(store, settings, project):
        if mistake.question and mistake.question.fingerprint not in seen:
            yield HeldView(mistake.id, "fix", project, "no_room", mistake.text)


def _why_unqueued(store: Store, last: Proposal | None, now: Suggestion) -> Why:
    if last and last.state == "expired":
        return "expired"
    if last and last.state == "rejected":  # that archived the file, so it was taken back
        return "no_room"
    marks = [*(last.fingerprints if last else ()), now.fingerprint]
    return "undone" if any(store.ruled_out.has("item", mark) for mark in marks) else "no_room"


def enqueue(store: Store, item: ItemId) -> Proposal | None:
    """The open proposal about an item. One that is held and has none is given one."""
    last, each = proposals.last_about(store, item), held.of(store, item)
    if last and last.is_open:
        return last
    suggestion = each.suggestion() if each.waits() else None
    if suggestion is None:
        return None
    if last and last.latest.fingerprint == suggestion.fingerprint and not last.latest.intent.home():
        suggestion = each.suggestion(last.suggestions) or suggestion  # with what it replaces
    store.ruled_out.remove("item", [suggestion.fingerprint])
    return proposals.add(store, [suggestion], _staged_if_usable(store, suggestion))


def numbered(store: Store, name: str) -> Proposal | None:
    """The proposal with this number. None if the name is not a number."""
    number = name.strip().removeprefix("#")
    return proposals.get(store, int(number)) if number.isdecimal() and len(number) < 16 else None


def find(store: Store, projects: Sequence[str], name: str) -> Proposal | None:
    """The open proposal that a person means by a number, or by a held item's id."""
    if proposal := numbered(store, name):
        proposals.require_open(proposal)
        return proposal
    if not is_valid_id(name):
        return None
    for project in projects:
        draft = drafts.named(store, project, name) or name
        for item in (ItemId(project, name), ItemId.of("draft", project, draft)):
            if found := enqueue(store, item):
                return found
    return None


def check(store: Store, proposal: Proposal, *, looking: bool) -> None:
    """Bring a proposal's state up to date.

    A held item does not go stale: it is staged again when a person is `looking`, so that what they
    approve is what they saw.
    """
    files, changed = proposals.files(store, proposal), proposals.changed(store, proposal)
    if _has_nothing_left(store, proposal):
        proposals.move(store, proposal, "withdrawn")
    elif held.behind(store, proposal):
        if looking and (changed or not files):
            renew(store, proposal)
    elif changed and (
        left_by_person(store, changed) or isinstance(proposal.latest.intent, MendLine)
    ):
        renew(store, proposal)
    elif (proposal.state == "stale") != bool(changed):
        proposals.move(store, proposal, "stale" if changed else "waiting")


def renew(store: Store, proposal: Proposal) -> None:
    """Stage it again against the files as they are now, or else mark it stale."""
    if (each := held.behind(store, proposal)) and (now := each.suggestion(proposal.suggestions)):
        proposals.revise(store, proposal, [now], _staged_if_usable(store, now))
    else:
        with suppress(*UNUSABLE):
            restage(store, proposal)
    if proposals.changed(store, proposal):
        proposals.move(store, proposal, "stale")


def restage(store: Store, proposal: Proposal) -> None:
    """Renew one that is about no held item, or raise the reason why it cannot be."""
    if proposal.is_renewable:
        files = staged(store, proposal.suggestions)
    elif not (files := carried(store, proposal)):
        raise Refusal(
            f"Change {proposal.id} was made for the files as they were, and cannot be renewed.",
            "It waits again if they change back. Otherwise reject it, or let it expire.",
        )
    proposals.revise(store, proposal, proposal.suggestions, files)


def carried(store: Store, proposal: Proposal) -> list[FileChange]:
    """Prepared edits, in their files as those are now. Empty if the same lines have changed."""
    if not all(isinstance(each.intent, Prepared) for each in proposal.suggestions):
        return []
    files = [change.rebased() for change in proposals.files(store, proposal)]
    return files if all(read_state(c.path) in (c.before, c.after) for c in files) else []


def _staged_if_usable(store: Store, suggestion: Suggestion) -> list[FileChange]:
    """No files if staging fails. The item is then listed with the reason, and can be retargeted."""
    with suppress(*UNUSABLE):
        return staged(store, [suggestion])
    return []


def left_by_person(store: Store, changed: Sequence[FileChange]) -> bool:
    """Whether these files are just as the person's last approval or undo left them."""
    for change in changed:
        last = operations.touching(store, [change.path])[-1:]
        if not last or last[0].actor != operations.USER:
            return False
        if read_state(change.path) != snapshots.last_left(store, change.path):
            return False
    return True


def _has_nothing_left(store: Store, proposal: Proposal) -> bool:
    """Whether nothing is left of it to approve."""
    files = proposals.files(store, proposal)
    done = bool(files) and all(read_state(change.path) == change.after for change in files)
    done |= all(each.intent.is_moot() for each in proposal.suggestions)
    about = held.about(store, proposal)
    return done or bool(about and about.is_moot(proposal))
