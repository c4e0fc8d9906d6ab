"""What a person can do with a proposal: approve, reject, renew, retarget and edit it."""

from pathlib import Path

from msgspec.structs import replace

from learnctl_learning.drafts import draft_file
from learnctl_learning.drafts.draft_file import Home
from learnctl_learning.redaction import redact
from learnctl_learning.text import clip, one_line
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.review import Editable
from learnctl_state.files import LINK, FileState
from learnctl_state.history import operations, snapshots
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.proposals import proposals
from learnctl_state.proposals.intent import Prepared
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.proposals.suggestion import Suggestion, staged
from learnctl_state.review import copies, held, queue
from learnctl_state.settings import Settings
from learnctl_state.store import Store


def approve(store: Store, settings: Settings, proposal: Proposal) -> int | None:
    """Refuses, with the difference, if a file has changed since the proposal was made.

    One that changes no file only points something out. Once noted, it is not raised again.
    """
    changed = proposals.changed(store, proposal)
    if proposal.latest.intent.is_moot() or (changed and queue.left_by_person(store, changed)):
        queue.check(store, proposal, looking=True)
    if held.about(store, proposal) and not proposals.files(store, proposal):
        staged(store, proposal.suggestions)  # raises the reason, if it still holds
        queue.renew(store, proposal)
    changes = Changes(store)
    changes.restore(proposals.files(store, proposal))
    hint = f"Nothing was written. `learnctl review show {proposal.id}` shows where it stands now."
    operations.refuse_if_changed(changes.files, hint)
    for change in changes.files:  # one may have become an original since
        if not store.project_of(change.path):
            changes.allow(change.path)
    proposals.move(store, proposal, "waiting")
    if changes.files:
        changes.fingerprints += proposal.fingerprints
    else:
        changes.rules_out += proposal.fingerprints
    for each in proposal.suggestions:
        each.intent.stage_approval(changes, each.project)
        changes.effects += each.effects()
    changes.on_commit(proposals.move, proposal, "approved")
    copies.retire(changes, settings, proposal.project, keep=proposal.id)
    return operations.apply(changes, operations.USER, proposal.project, proposal.title)


def reject(store: Store, proposal: Proposal) -> int | None:
    """A held draft or lesson is archived, which is an operation."""
    changes = Changes(store)
    if item := held.behind(store, proposal):
        item.archive(changes)
    for each in proposal.suggestions:
        each.intent.stage_rejection(changes, each.project)
    changes.rules_out += proposal.fingerprints
    changes.on_commit(proposals.move, proposal, "rejected")
    return operations.apply(changes, operations.USER, proposal.project, f"Reject {proposal.title}")


def reopen(store: Store, proposal: Proposal) -> Proposal:
    """Bring back one that expired, was displaced, or was rejected or undone."""
    mark = proposal.latest.fingerprint
    for other in proposals.queued(store, [proposal.project]):
        if mark in other.fingerprints:
            return other
    if proposal.state == "approved" and not store.ruled_out.has("item", mark):
        raise proposals.closed(proposal)
    about = held.about(store, proposal)
    if about and about.is_moot(proposal):
        hint = f"`learnctl promote {about.name} --to TARGET` can still send it somewhere."
        touched = operations.touching(store, about.paths())
        if proposal.state == "rejected" and touched and mark in touched[-1].rules_out:
            hint = f"`learnctl undo {touched[-1].id}` brings it back, and {hint}"
            raise Refusal(f"Rejecting {about.name} archived it.", hint)
        raise Refusal(f"{about.name} has been archived or put to use since.", hint)
    if about and about.waits() and (found := queue.enqueue(store, about.item)):
        return found
    if not proposal.kept_until:
        raise proposals.closed(proposal)
    again = proposals.reopen(store, proposal)
    queue.check(store, again, looking=True)
    return again


def renew(store: Store, proposal: Proposal) -> None:
    """Work a stale proposal out again, against its files as they are now."""
    if held.behind(store, proposal) or not proposals.changed(store, proposal):
        queue.check(store, proposal, looking=True)
    else:
        queue.restage(store, proposal)


def can_edit(store: Store, proposal: Proposal) -> bool:
    has_text = held.behind(store, proposal) or snapshots.paths(store, "proposal", proposal.id)
    return bool(has_text) and proposal.latest.intent.is_editable()


def retarget(store: Store, proposal: Proposal, home: Home) -> None:
    if not (moved := toward(store, proposal, home)):
        raise Refusal(
            f"Change {proposal.id} changes something where it stands, so it has no other target.",
            "Drafts, new lessons and new instructions can be retargeted.",
        )
    proposals.revise(store, proposal, moved, staged(store, moved))


def toward(store: Store, proposal: Proposal, home: Home) -> list[Suggestion]:
    """Its suggestions with another home. Empty if one of them can have no other."""
    item = held.behind(store, proposal)
    now = item.suggestion(proposal.suggestions) if item else None
    moved = []
    for each in [now] if now else proposal.suggestions:
        if (intent := each.intent.toward(home)) is None:
            return []
        moved.append(replace(each, intent=intent, title=intent.words() or each.title))
    return moved


def wording(store: Store, proposal: Proposal, file: str) -> Editable:
    """The words of a draft, a held lesson or one instruction; otherwise a file as proposed."""
    _refuse_unless_editable(store, proposal)
    if not file and (item := held.behind(store, proposal)):
        return item.wording()
    if not file and (words := _own_words(proposal)):
        return Editable("instruction.md", words + "\n")
    change, text = _file(store, proposal, file)
    return Editable(change.path.name, text)


def edit(store: Store, proposal: Proposal, text: str, file: str) -> None:
    """Put `text` in place of `wording`. It still waits for approval."""
    _refuse_unless_editable(store, proposal)
    latest, item = proposal.latest, held.behind(store, proposal)
    if not text.strip():
        raise Refusal("The text is empty.", f"`learnctl review reject {proposal.id}` drops it.")
    if item and file:
        raise Refusal("A draft or new lesson is edited as a whole.", "Leave out --file.")
    if item:
        changes = Changes(store)
        item.reword(changes, draft_file.cleaned(redact(text)))
        operations.apply(changes, operations.USER, proposal.project, f"Edit {proposal.target}")
        queue.renew(store, proposal)
    elif not file and _own_words(proposal):
        words = redact(text).strip()
        title = f"Edited: {clip(one_line(words), 200)}"
        edited = [replace(latest, intent=latest.intent.saying(words), title=title)]
        proposals.revise(store, proposal, edited, staged(store, edited))
    else:
        change, old = _file(store, proposal, file)
        if "\r\n" in old:  # editors and shells hand back bare line feeds
            text = text.replace("\r\n", "\n").replace("\n", "\r\n")
        after = FileState(text.encode(), change.after.mode if change.after else 0o644)
        files = proposals.files(store, proposal)
        files[files.index(change)] = change._replace(after=after)
        # Staging it again from the suggestions would lose the edit.
        prepared = [
            replace(each, intent=Prepared(each.skill)) if each.intent.renewable else each
            for each in proposal.suggestions
        ]
        proposals.revise(store, proposal, prepared, files)


def _own_words(proposal: Proposal) -> str:
    return proposal.latest.intent.words() if len(proposal.suggestions) == 1 else ""


def _refuse_unless_editable(store: Store, proposal: Proposal) -> None:
    if not can_edit(store, proposal):
        raise Refusal(
            f"Change {proposal.id} has no wording to change.",
            "Approve or reject it. `learnctl remember TEXT` keeps words of your own.",
        )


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
        raise Refusal(f"Change {proposal.id} has no text file {name or 'to edit'}.", hint)
    return texts[max(matches, key=lambda p: ("additions" in p.parts, p.name == "SKILL.md"))]
