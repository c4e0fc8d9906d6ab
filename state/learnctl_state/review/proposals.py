"""Changes that wait for a person, and the gate through which every pass makes a change.

Rules that this module keeps:

- A proposal holds each file as it found it and as it would leave it. While a file is otherwise,
  the proposal is stale, and cannot be approved.
- Waiting proposals for one target merge under a new id, so that nobody approves by its old number
  something that they have not seen.
- The queue has a cap, and nothing stays in it past the expiry. What was rejected or undone is
  ruled out by its fingerprint.
- A closed proposal keeps its files for a while, so that a person can bring back one that expired,
  was displaced, or that they rejected or undid.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct

from learnctl_learning.drafts.draft_file import Home
from learnctl_learning.review.policy import ChangeKind, applies_directly
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_protocol.errors import Refusal
from learnctl_state.clock import DAY
from learnctl_state.database import to_json
from learnctl_state.files import read_state
from learnctl_state.history import operations, snapshots
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.scout.improvements import Improvement
from learnctl_state.settings import Review, Settings
from learnctl_state.store import Store

State = Literal[
    "waiting",
    "stale",  # a file has changed since; it waits again if the file changes back
    "approved",
    "rejected",
    "expired",
    "displaced",  # by a newer one, when the queue was full
    "merged",  # into a newer one
    "withdrawn",  # what it was about is gone, or was done by other means
]
Verdict = Literal["applied", "queued", "ruled_out"]
Stage = Callable[[Changes], object]

_ENDS: tuple[State, ...] = ("rejected", "expired", "displaced", "merged", "withdrawn")
NEXT: dict[State, tuple[State, ...]] = {
    "waiting": ("waiting", "stale", "approved", *_ENDS),
    "stale": ("waiting", "stale", *_ENDS),
}
"""A state that is no key here is final: what is brought back gets a new number."""
KEPT_DAYS = 30
_KEPT: tuple[State, ...] = ("approved", "rejected", "expired", "displaced")
OPEN = "state IN ('waiting', 'stale')"


class Suggestion(Struct, frozen=True, omit_defaults=True):
    kind: ChangeKind
    actor: str
    project: str
    target: str
    """What it changes, such as a path. Waiting proposals with one target merge."""
    title: str
    fingerprint: str
    """Stays the same when the same thing is suggested again."""
    reason: str = ""
    evidence: Sequence[Evidence] = ()
    doubt: str = ""
    """From `Witness.doubt`. If set, it waits at any autonomy."""
    lesson: str = ""
    """The id of the lesson that it is about, if any."""
    skill: str = ""
    """The name of the skill that it is about, which may have an autonomy of its own."""
    draft: str = ""
    to: Home | None = None
    """Where the draft, the lesson or the text is to be promoted."""
    text: str = ""
    replaces: str = ""
    section: str = ""
    """These three are an edit of an instruction file, from which it can be staged again."""
    improvement: Improvement | None = None
    """The same for an update of `skill`."""

    @property
    def item(self) -> str:
        return self.draft or (self.lesson if self.kind == "lesson" else "")


_SUGGESTIONS = msgspec.json.Decoder(list[Suggestion])


class Proposal(Struct):
    id: int
    at: float
    project: str
    target: str
    state: State
    suggestions: list[Suggestion]
    kept_until: float = 0

    @property
    def latest(self) -> Suggestion:
        return self.suggestions[-1]

    @property
    def title(self) -> str:
        return "; ".join(suggestion.title for suggestion in self.suggestions)

    @property
    def fingerprints(self) -> list[str]:
        return [suggestion.fingerprint for suggestion in self.suggestions]


def is_direct(settings: Settings, suggestion: Suggestion) -> bool:
    own = settings.skills.get(suggestion.skill)
    return applies_directly(
        suggestion.kind,
        own.autonomy if own and own.autonomy else settings.autonomy,
        doubted=bool(suggestion.doubt),
        allow_instruction_edits=settings.allow_instruction_edits,
    )


def submit(changes: Changes, settings: Settings, suggestion: Suggestion, stage: Stage) -> Verdict:
    """Stage a change on `changes`, or have it filed as a proposal when they are committed.

    `stage` must read and write only through the `Changes` that it is given, and add no effects.
    """
    if changes.store.ruled_out.has("item", suggestion.fingerprint):
        return "ruled_out"
    if is_direct(settings, suggestion):
        stage(changes)
        changes.fingerprints.append(suggestion.fingerprint)
        changes.report.append(suggestion.title)
        return "applied"
    trial = Changes(changes.store, base=changes)
    stage(trial)  # so that it fails now, if it is going to
    changes.then(lambda: _merge(changes, suggestion, stage, trial.files))
    changes.then(lambda: trim(changes.store, settings.review))
    changes.report.append(f"For review: {suggestion.title}")
    return "queued"


def add(store: Store, suggestions: Sequence[Suggestion], files: Sequence[FileChange]) -> Proposal:
    latest = suggestions[-1]
    with store.db.transaction():
        number = store.db.insert(
            "proposals",
            at=store.clock(),
            project=latest.project,
            target=latest.target,
            state="waiting",
            suggestions=to_json(suggestions),
            item=latest.item,
        )
        snapshots.save(store, "proposal", number, files)
    return get(store, number)


def revise(
    store: Store, proposal: Proposal, suggestions: Sequence[Suggestion], files: Sequence[FileChange]
) -> None:
    with store.db.transaction():
        move(store, proposal, "waiting")
        proposal.suggestions, proposal.target = list(suggestions), suggestions[-1].target
        sql = "UPDATE proposals SET suggestions = ?, target = ? WHERE id = ?"
        store.db.run(sql, to_json(suggestions), proposal.target, proposal.id)
        snapshots.save(store, "proposal", proposal.id, files)


def move(store: Store, proposal: Proposal, state: State) -> None:
    if state not in NEXT.get(proposal.state, ()):
        raise closed(proposal)
    with store.db.transaction():
        store.db.run("UPDATE proposals SET state = ? WHERE id = ?", state, proposal.id)
        if state not in NEXT:
            _keep(store, proposal, store.clock() + KEPT_DAYS * DAY if state in _KEPT else 0)
    proposal.state = state


def reopen(store: Store, proposal: Proposal) -> Proposal:
    """File one that is still kept again, as it was."""
    with store.db.transaction():
        again = add(store, proposal.suggestions, files(store, proposal))
        _keep(store, proposal, 0)
        store.ruled_out.remove("item", proposal.fingerprints)
    return again


def release(store: Store) -> None:
    """Drop the files of those that have been kept long enough."""
    with store.db.transaction():
        for proposal in select(store, "kept_until > 0 AND kept_until <= ?", store.clock()):
            _keep(store, proposal, 0)


def _keep(store: Store, proposal: Proposal, until: float) -> None:
    store.db.run("UPDATE proposals SET kept_until = ? WHERE id = ?", until, proposal.id)
    proposal.kept_until = until
    if not until:
        snapshots.drop(store, "proposal", proposal.id)


def closed(proposal: Proposal) -> Refusal:
    hint = "`learnctl review list` shows what waits."
    if proposal.kept_until and proposal.state != "approved":
        hint = f"`learnctl review renew {proposal.id}` brings it back."
    return Refusal(f"Proposal {proposal.id} is no longer waiting: it is {proposal.state}.", hint)


def changed(store: Store, proposal: Proposal) -> list[FileChange]:
    """Its files that are neither as it found them nor as it would leave them."""
    return [c for c in files(store, proposal) if read_state(c.path) not in (c.before, c.after)]


def files(store: Store, proposal: Proposal) -> list[FileChange]:
    return snapshots.load(store, "proposal", proposal.id)


def approve(store: Store, proposal: Proposal) -> int | None:
    """Refuses, with the difference, if a file has changed since the proposal was made.

    One that changes no file only points something out. Once noted, it is not raised again.
    """
    changes = Changes(store)
    changes.restore(files(store, proposal))
    hint = f"Nothing was written. `learnctl review show {proposal.id}` shows where it stands now."
    operations.refuse_if_changed(changes.files, hint)
    move(store, proposal, "waiting")
    changes.fingerprints += proposal.fingerprints
    changes.then(lambda: move(store, proposal, "approved"))
    if not changes.files:
        changes.then(lambda: store.ruled_out.add("item", proposal.fingerprints))
    return operations.apply(changes, operations.USER, proposal.project, proposal.title)


def reject(store: Store, proposal: Proposal) -> None:
    move(store, proposal, "rejected")
    store.ruled_out.add("item", proposal.fingerprints)


def trim(store: Store, limits: Review) -> None:
    """Hold the expiry and the cap. The stale go first, then what is also kept as a file.

    The newest always stays, as it may be one that a person has just asked for.
    """
    cutoff = store.clock() - limits.expire_days * DAY
    for proposal in select(store, f"{OPEN} AND at <= ?", cutoff):
        move(store, proposal, "expired")
    newest = "id = (SELECT max(id) FROM proposals)"
    worth = f"{newest} DESC, state = 'waiting' DESC, item = '' DESC, id DESC"
    surplus = f"id IN (SELECT id FROM proposals WHERE {OPEN} ORDER BY {worth} LIMIT -1 OFFSET ?)"
    for proposal in select(store, surplus, limits.max_waiting):
        move(store, proposal, "displaced")


def get(store: Store, proposal_id: int) -> Proposal:
    if found := select(store, "id = ?", proposal_id):
        return found[0]
    raise Refusal(f"There is no proposal {proposal_id}.", "`learnctl review list` shows them.")


def waiting(store: Store, projects: Sequence[str] | None = None) -> list[Proposal]:
    return [proposal for proposal in queued(store, projects) if proposal.state == "waiting"]


def queued(store: Store, projects: Sequence[str] | None = None) -> list[Proposal]:
    """The waiting and the stale, the oldest first."""
    among = "?1 = 'null' OR project IN (SELECT value FROM json_each(?1))"
    return select(store, f"{OPEN} AND ({among})", to_json(projects))


def lapsed(store: Store, project: str) -> list[Proposal]:
    """Those that left the queue undecided, and are still kept."""
    where = "state IN ('expired', 'displaced') AND project = ? AND kept_until > 0"
    return select(store, where, project)


def room(store: Store, limits: Review) -> int:
    return limits.max_waiting - int(store.db.value(f"SELECT count(*) FROM proposals WHERE {OPEN}"))


def last_about(store: Store, project: str, item: str) -> Proposal | None:
    """The open proposal about a draft or lesson or, failing that, the latest."""
    found = select(store, "project = ? AND item = ?", project, item)
    return max(found, key=lambda proposal: (proposal.state in NEXT, proposal.id), default=None)


def select(store: Store, where: str, *params: object) -> list[Proposal]:
    columns = "id, at, project, target, state, suggestions, kept_until"
    rows = store.db.run(f"SELECT {columns} FROM proposals WHERE {where} ORDER BY id", *params)
    return [
        Proposal(id, at, project, target, state, _SUGGESTIONS.decode(data), kept_until)
        for id, at, project, target, state, data, kept_until in rows
    ]


def _merge(base: Changes, new: Suggestion, stage: Stage, trial: list[FileChange]) -> None:
    """File a suggestion, in the transaction that commits `base`.

    It is staged again, as the run may have changed its files since. A failure here must not undo
    the run, so what will not merge is filed alone, and at worst as it was first staged.
    """
    store = base.store
    earlier = select(store, f"{OPEN} AND project = ? AND target = ?", new.project, new.target)
    for old in earlier:
        move(store, old, "stale" if changed(store, old) else "waiting")
        if new.fingerprint in old.fingerprints:
            if old.state == "waiting":
                return
            move(store, old, "merged")
    for old in earlier:
        if old.state == "waiting" and not old.latest.to:
            merged = _staged(base, stage, files(store, old))
            if merged is not None:
                move(store, old, "merged")
                add(store, [*old.suggestions, new], merged)
                return
    alone = _staged(base, stage, [])
    add(store, [new], trial if alone is None else alone)


def _staged(base: Changes, stage: Stage, earlier: list[FileChange]) -> list[FileChange] | None:
    staged = Changes(base.store, base=base)
    staged.restore(earlier)
    with suppress(Exception):
        stage(staged)
        return staged.files
    return None
