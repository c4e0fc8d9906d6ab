"""What a person can do with a proposal: approve, reject, renew, retarget and edit it."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from learnctl_learning.drafts import draft_file
from learnctl_learning.drafts.draft_file import Home
from learnctl_learning.lessons.lesson import LINE_LIMIT
from learnctl_learning.redaction import redact
from learnctl_learning.text import clip, one_line
from learnctl_protocol.errors import Refusal
from learnctl_state.drafts import drafts
from learnctl_state.files import LINK, FileState
from learnctl_state.history import operations, snapshots
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.lessons import lessons
from learnctl_state.mistakes import fixes
from learnctl_state.review import promotion, proposals, queue
from learnctl_state.review.proposals import Proposal
from learnctl_state.store import Store


class Wording(NamedTuple):
    """The text that editing a proposal opens."""

    name: str
    text: str


def approve(store: Store, proposal: Proposal) -> int | None:
    changed = proposals.changed(store, proposal)
    if changed and queue.by_own_hand(store, changed):
        queue.check(store, proposal, looking=True)
    if proposal.latest.draft and not proposals.files(store, proposal):
        queue.staged(store, proposal.suggestions)  # raises the reason, if it still holds
        queue.renew(store, proposal)
    return proposals.approve(store, proposal)


def reject(store: Store, proposal: Proposal) -> int | None:
    """A held draft or lesson is archived, which is an operation."""
    changes = Changes(store)
    if is_held(store, proposal):
        promotion.stage(changes, replace(proposal.latest, to="archive"))
    changes.then(lambda: proposals.reject(store, proposal))
    return operations.apply(changes, operations.USER, proposal.project, f"Reject {proposal.title}")


def reopen(store: Store, proposal: Proposal) -> Proposal:
    """Bring back one that expired, was displaced, or was rejected or undone."""
    if found := queue.successor(store, proposal):
        return found
    item = proposal.latest.item
    undone = store.ruled_out.has("item", proposal.latest.fingerprint)
    if proposal.state == "approved" and not undone:
        raise proposals.closed(proposal)
    if queue.is_moot(store, proposal):
        hint = f"`learnctl promote {item} --to TARGET` can still send it somewhere."
        if proposal.state == "rejected" and (number := _rejection(store, proposal)):
            hint = f"`learnctl undo {number}` brings it back, and {hint}"
            raise Refusal(f"Rejecting {item} archived it.", hint)
        raise Refusal(f"{item} has been archived or put to use since.", hint)
    if is_held(store, proposal) and (found := queue.find(store, [proposal.project], item)):
        return found
    if not proposal.kept_until:
        raise proposals.closed(proposal)
    again = proposals.reopen(store, proposal)
    queue.check(store, again, looking=True)
    return again


def _rejection(store: Store, proposal: Proposal) -> int | None:
    """The operation that archived its draft or lesson, if nothing has touched that since."""
    project, latest = proposal.project, proposal.latest
    draft = [drafts.path_of(store, project, latest.draft)] if latest.draft else []
    last = operations.touching(store, draft or lessons.paths_of(store, project, latest.item))[-1:]
    return next((each.id for each in last if each.summary.startswith("Reject ")), None)


def renew(store: Store, proposal: Proposal) -> None:
    """Work a stale proposal out again, against its files as they are now."""
    if is_held(store, proposal) or not proposals.changed(store, proposal):
        queue.check(store, proposal, looking=True)
    elif all(map(promotion.is_restageable, proposal.suggestions)):
        files = queue.staged(store, proposal.suggestions)
        proposals.revise(store, proposal, proposal.suggestions, files)
    else:
        raise Refusal(
            f"Proposal {proposal.id} was made for the files as they were, and cannot be renewed.",
            "It waits again if they change back. Otherwise reject it, or let it expire.",
        )


def can_retarget(store: Store, proposal: Proposal) -> bool:
    additions = all(each.text and not each.replaces for each in proposal.suggestions)
    return additions or bool(proposal.latest.to) or is_held(store, proposal)


def can_edit(store: Store, proposal: Proposal) -> bool:
    """A fix is what code saw work, and its approval holds for those very words."""
    has_text = bool(proposal.latest.draft or snapshots.paths(store, "proposal", proposal.id))
    return has_text and proposal.latest.actor != fixes.ACTOR


def retarget(store: Store, proposal: Proposal, home: Home) -> None:
    if not can_retarget(store, proposal):
        raise Refusal(
            f"Proposal {proposal.id} changes something where it stands, so it has no other target.",
            "Drafts, new lessons and new instructions can be retargeted.",
        )
    if proposal.latest.lesson or proposal.latest.draft:
        moved = [replace(proposal.latest, to=home)]
    else:
        moved = [replace(each, to=home, title=each.text) for each in proposal.suggestions]
    proposals.revise(store, proposal, moved, queue.staged(store, moved))


def wording(store: Store, proposal: Proposal, file: str) -> Wording:
    """The words of a draft, a held lesson or one instruction; otherwise a file as proposed."""
    _refuse_unless_editable(store, proposal)
    latest = proposal.latest
    if not file:
        if latest.draft:
            text = _draft_text(Changes(store), proposal)
            draft = draft_file.parse(text)
            return Wording(f"{latest.draft}.md", text if draft.problem else draft.lesson + "\n")
        if lesson := queue.pending_lesson(store, proposal):
            return Wording(f"{lesson.id}.md", lesson.text + "\n")
        if len(proposal.suggestions) == 1 and latest.text:
            return Wording("instruction.md", latest.text + "\n")
    change, text = _file(store, proposal, file)
    return Wording(change.path.name, text)


def edit(store: Store, proposal: Proposal, text: str, file: str) -> None:
    """Put `text` in place of `wording`. It still waits for approval."""
    _refuse_unless_editable(store, proposal)
    latest, changes = proposal.latest, Changes(store)
    if not text.strip():
        raise Refusal("The text is empty.", f"`learnctl review reject {proposal.id}` drops it.")
    if not file and is_held(store, proposal):
        _edit_held(changes, proposal, draft_file.cleaned(redact(text)))
        operations.apply(changes, operations.USER, proposal.project, f"Edit {proposal.target}")
        queue.renew(store, proposal)
    elif not file and len(proposal.suggestions) == 1 and latest.text:
        words = redact(text).strip()
        edited = [replace(latest, text=words, title=f"Edited: {clip(one_line(words), 200)}")]
        proposals.revise(store, proposal, edited, queue.staged(store, edited))
    elif latest.item and is_held(store, proposal):
        raise Refusal("A draft or new lesson is edited as a whole.", "Leave out --file.")
    else:
        change, old = _file(store, proposal, file)
        if "\r\n" in old:  # editors and shells hand back bare line feeds
            text = text.replace("\r\n", "\n").replace("\n", "\r\n")
        after = FileState(text.encode(), change.after.mode if change.after else 0o644)
        files = proposals.files(store, proposal)
        files[files.index(change)] = change._replace(after=after)
        # Staging it again from the suggestions would lose the edit.
        fixed = [
            replace(each, to=None, text="", replaces="", improvement=None)
            for each in proposal.suggestions
        ]
        proposals.revise(store, proposal, fixed, files)


def is_held(store: Store, proposal: Proposal) -> bool:
    if proposal.latest.draft:
        return drafts.status(store, proposal.project, proposal.latest.draft) == "draft"
    return queue.pending_lesson(store, proposal) is not None


def _refuse_unless_editable(store: Store, proposal: Proposal) -> None:
    if not can_edit(store, proposal):
        raise Refusal(
            f"Proposal {proposal.id} has no wording to change.",
            "Approve or reject it. `learnctl remember TEXT` keeps words of your own.",
        )


def _edit_held(changes: Changes, proposal: Proposal, text: str) -> None:
    store, project, latest = changes.store, proposal.project, proposal.latest
    if lesson := queue.pending_lesson(store, proposal):
        if len(one_line(text)) > LINE_LIMIT:
            raise Refusal(f"A lesson holds up to {LINE_LIMIT} characters.")
        lessons.stage(changes, project, replace(lesson, text=text.strip()))
        return
    if not text.startswith("---"):
        old = _draft_text(changes, proposal)
        whole = draft_file.parse(old).problem and draft_file.has_sections(text)
        text = text if whole else draft_file.with_lesson(old, text)
    if len(text.encode()) > draft_file.FILE_LIMIT:
        raise Refusal(f"A draft holds up to {draft_file.FILE_LIMIT // 1024} KiB.")
    changes.write(drafts.path_of(store, project, latest.draft), text)


def _draft_text(changes: Changes, proposal: Proposal) -> str:
    path = drafts.path_of(changes.store, proposal.project, proposal.latest.draft)
    try:
        return drafts.decode(changes.read(path) or b"")
    except ValueError as error:
        raise Refusal(f"{path} cannot be edited here: {error}.", "Correct the file.") from None


def _file(store: Store, proposal: Proposal, name: str) -> tuple[FileChange, str]:
    """The named file, or the one that holds the substance: additions, then a skill's main file."""
    texts: dict[Path, tuple[FileChange, str]] = {}
    for change in proposals.files(store, proposal):
        state = change.after
        if state and state.mode != LINK and "provenance" not in change.path.parts:
            text = state.data.decode(errors="replace")
            if text.encode() == state.data:
                texts[change.path] = change, text
    matches = [path for path in texts if not name or f"/{path}".endswith(f"/{name}")]
    if not matches:
        hint = f"Its files: {', '.join(map(str, texts))}." if texts else ""
        raise Refusal(f"Proposal {proposal.id} has no text file {name or 'to edit'}.", hint)
    return texts[max(matches, key=lambda p: ("additions" in p.parts, p.name == "SKILL.md"))]
