"""Changes that wait for a person: how they are stored, and the states that they go through.

Rules that this module keeps:

- A proposal holds each file as it found it and as it would leave it. While a file is otherwise,
  the proposal is stale, and cannot be approved.
- The queue has a cap, and nothing stays in it past the expiry. What was rejected or undone is
  ruled out by its fingerprint.
- A closed proposal keeps its files for a while, so that a person can bring back one that expired,
  was displaced, or that they rejected or undid.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning.items import ItemId
from learnctl_protocol.errors import Refusal
from learnctl_state.clock import DAY
from learnctl_state.database import IN_PROJECTS, to_json
from learnctl_state.files import read_state
from learnctl_state.history import snapshots
from learnctl_state.history.changes import FileChange
from learnctl_state.history.effects import Effect
from learnctl_state.proposals import suggestion
from learnctl_state.proposals.intent import Intent
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.proposals.tables import ANNOUNCED
from learnctl_state.settings import Review
from learnctl_state.store import Store

MENDING = "mistakes"
"""The actor that offers to mend what causes a mistake."""
State = Literal[
    "waiting",
    "stale",  # a file has changed since; it waits again if the file changes back
    "approved",
    "rejected",
    "expired",
    "displaced",  # by a newer one, when the queue was full
    "merged",  # the same was suggested again, for the files as they are now
    "withdrawn",  # what it was about is gone, or was done by other means
]


_ENDS: tuple[State, ...] = ("rejected", "expired", "displaced", "merged", "withdrawn")
NEXT: dict[State, tuple[State, ...]] = {
    "waiting": ("waiting", "stale", "approved", *_ENDS),
    "stale": ("waiting", "stale", *_ENDS),
}
"""A state that is no key here is final: what is brought back gets a new number."""
KEPT_DAYS = 30
_KEPT: tuple[State, ...] = ("approved", "rejected", "expired", "displaced")
_OPEN = "state IN ('waiting', 'stale')"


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
    def is_open(self) -> bool:
        return self.state in NEXT

    @property
    def is_renewable(self) -> bool:
        return all(each.intent.renewable for each in self.suggestions)

    @property
    def title(self) -> str:
        return "; ".join(each.title for each in self.suggestions if each.title)

    @property
    def fingerprints(self) -> list[str]:
        return [each.fingerprint for each in self.suggestions]


@dataclass(frozen=True)
class Withdraw(Effect):
    """Withdraws proposals along with what they are about. An undo brings both back."""

    proposals: Sequence[Proposal]

    @property
    def stands_alone(self) -> bool:
        return bool(self.proposals)

    def tables(self, store: Store) -> Sequence[str]:
        return ["proposals"]

    def apply(self, store: Store) -> None:
        sql = f"UPDATE proposals SET state = 'withdrawn', kept_until = ? WHERE id = ? AND {_OPEN}"
        for proposal in self.proposals:
            store.db.run(sql, store.clock() + KEPT_DAYS * DAY, proposal.id)


def purge(store: Store, projects: Collection[str], sessions: Collection[str]) -> None:
    """Delete those of these projects, and those that quote one of these sessions."""
    sql = (
        "DELETE FROM proposals WHERE project IN (SELECT value FROM json_each(?)) OR EXISTS ("
        "SELECT 1 FROM json_tree(suggestions)"
        " WHERE key = 'session' AND atom IN (SELECT value FROM json_each(?))) RETURNING id"
    )
    for number in store.db.column(sql, to_json([*projects]), to_json([*sessions])):
        snapshots.drop(store, "proposal", number)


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
            item=latest.item.key if latest.item and not latest.skill else "",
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


def restate(store: Store, proposal: Proposal, intent: Intent) -> None:
    """For an upgrade: the same proposal, in whatever state, with the intent that it has today."""
    suggestions = [replace(each, intent=intent) for each in proposal.suggestions]
    sql = "UPDATE proposals SET suggestions = ? WHERE id = ?"
    store.db.run(sql, to_json(suggestions), proposal.id)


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
        for proposal in _select(store, "kept_until > 0 AND kept_until <= ?", store.clock()):
            _keep(store, proposal, 0)


def _keep(store: Store, proposal: Proposal, until: float) -> None:
    store.db.run("UPDATE proposals SET kept_until = ? WHERE id = ?", until, proposal.id)
    proposal.kept_until = until
    if not until:
        snapshots.drop(store, "proposal", proposal.id)


def require_open(proposal: Proposal) -> None:
    if not proposal.is_open:
        raise closed(proposal)


def closed(proposal: Proposal) -> Refusal:
    hint = "`learnctl review list` shows what waits."
    if proposal.kept_until and proposal.state != "approved":
        hint = f"`learnctl review renew {proposal.id}` brings it back."
    return Refusal(f"Change {proposal.id} is no longer waiting: it is {proposal.state}.", hint)


def changed(store: Store, proposal: Proposal) -> list[FileChange]:
    """Its files that are neither as it found them nor as it would leave them."""
    return [c for c in files(store, proposal) if read_state(c.path) not in (c.before, c.after)]


def files(store: Store, proposal: Proposal) -> list[FileChange]:
    return snapshots.load(store, "proposal", proposal.id)


def trim(store: Store, limits: Review) -> None:
    """Apply the expiry and the cap. The stale go first, then what is also kept as a file.

    The newest always stays, as it may be one that a person has just asked for.
    """
    cutoff = store.clock() - limits.expire_days * DAY
    for proposal in _select(store, f"{_OPEN} AND at <= ?", cutoff):
        move(store, proposal, "expired")
    newest = "id = (SELECT max(id) FROM proposals)"
    worth = f"{newest} DESC, state = 'waiting' DESC, item = '' DESC, id DESC"
    surplus = f"id IN (SELECT id FROM proposals WHERE {_OPEN} ORDER BY {worth} LIMIT -1 OFFSET ?)"
    for proposal in _select(store, surplus, limits.max_waiting):
        move(store, proposal, "displaced")


def find(store: Store, proposal_id: int) -> Proposal | None:
    return next(iter(_select(store, "id = ?", proposal_id)), None)


def get(store: Store, proposal_id: int) -> Proposal:
    if found := find(store, proposal_id):
        return found
    raise Refusal(
        f"There is no change {proposal_id} to review.", "`learnctl review list` shows them."
    )


def waiting(store: Store, projects: Sequence[str] | None = None) -> list[Proposal]:
    return [proposal for proposal in queued(store, projects) if proposal.state == "waiting"]


def take_news(store: Store, project: str, waiting: Sequence[int]) -> int:
    """How many of these proposals are new to the person here. They are then marked as told."""
    announced = ANNOUNCED.get(store.db, project) or 0
    if new := [number for number in waiting if number > announced]:
        store.soon(lambda: ANNOUNCED.put(store.db, max(new), project))
    return len(new)


def queued(store: Store, projects: Sequence[str] | None = None) -> list[Proposal]:
    """The waiting and the stale, the oldest first."""
    return _select(store, f"{_OPEN} AND {IN_PROJECTS}", to_json(projects))


def lapsed(store: Store, project: str) -> list[Proposal]:
    """The proposals that left the queue undecided, and can still be renewed."""
    where = "state IN ('expired', 'displaced') AND project = ? AND kept_until > 0"
    return _select(store, where, project)


def room(store: Store, limits: Review) -> int:
    return limits.max_waiting - int(store.db.value(f"SELECT count(*) FROM proposals WHERE {_OPEN}"))


def open_for(store: Store, project: str, target: str) -> list[Proposal]:
    return _select(store, f"{_OPEN} AND project = ? AND target = ?", project, target)


def ever_for(store: Store, target: str) -> list[Proposal]:
    return _select(store, "target = ?", target)


def prepared_by(store: Store, actor: str) -> list[Proposal]:
    """Those whose files it worked out itself."""
    where = "json_extract(suggestions, '$[0].actor', '$[0].intent.do') = json_array(?, 'prepared')"
    return _select(store, where, actor)


def was_offered(store: Store, new: Suggestion) -> bool:
    """Whether the same waits, expired or was decided on."""
    earlier = (each for each in ever_for(store, new.target) if each.state != "withdrawn")
    return any(new.fingerprint in each.fingerprints for each in earlier)


def offered(store: Store, projects: Sequence[str]) -> list[Suggestion]:
    """What waits, or was decided on, and so need not be suggested again. The oldest first.

    This is shown to a model. So it lacks what quotes a mistake, which may be a private profile's.
    """
    where = (
        "project IN (SELECT value FROM json_each(?))"
        " AND state IN ('waiting', 'rejected', 'approved')"
    )
    found = _select(store, where, to_json(projects))
    return [each for one in found for each in one.suggestions if each.actor != MENDING]


def last_about(store: Store, item: ItemId) -> Proposal | None:
    """The open proposal about a draft or lesson or, failing that, the latest."""
    found = _select(store, "project = ? AND item = ?", *item)
    return max(found, key=lambda proposal: (proposal.is_open, proposal.id), default=None)


def _select(store: Store, where: str, *params: object) -> list[Proposal]:
    columns = "id, at, project, target, state, suggestions, kept_until"
    rows = store.db.run(f"SELECT {columns} FROM proposals WHERE {where} ORDER BY id", *params)
    return [
        Proposal(id, at, project, target, state, suggestion.decode(data), kept_until)
        for id, at, project, target, state, data, kept_until in rows
    ]
