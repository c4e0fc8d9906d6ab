"""The proposals that outcomes lead to. Each is made once for one wording or version."""

from pathlib import Path

from learnctl_learning.items import ItemId
from learnctl_learning.text import clip, fingerprint
from learnctl_protocol.messages.outcomes import Outcome
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lessons, written
from learnctl_state.lessons.intents import UseLesson
from learnctl_state.lessons.lessons import Stored
from learnctl_state.outcomes.skills import Update
from learnctl_state.projects.projects import Projects
from learnctl_state.proposals import proposals, submission
from learnctl_state.proposals.intent import Prepared
from learnctl_state.proposals.submission import Stage
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.review import held
from learnctl_state.settings import Settings
from learnctl_state.store import Store

ACTOR = "outcomes"

_OBSERVED = "This is an observation, not an experiment."


def for_lesson(store: Store, settings: Settings, stored: Stored, outcome: Outcome) -> None:
    """A lesson that keeps recurring is proposed for the instructions, until it no longer does."""
    project, lesson, after = stored.project, stored.lesson, outcome.after
    target = f"recurring lesson {lesson.id}"
    if outcome.verdict != "recurs" or stored.standing.why_not or written.has(store, stored.item):
        for proposal in proposals.open_for(store, project, target):
            proposals.move(store, proposal, "withdrawn")
        return
    quotes = evidence.of(store, project, lesson)
    root = Projects(store).get(project).root
    file = store.host.main_file(Path(root) if root else None)
    suggestion = Suggestion(
        intent=UseLesson(lesson.id, "claude-md"),
        kind="instruction",
        actor=ACTOR,
        project=project,
        target=target,
        title=f"Move to {file.name}, as it keeps recurring: {clip(lesson.line, 200)}",
        fingerprint=_version(stored),
        reason=f"The agent was told this, and you still corrected it in {after.came_back} of"
        f" {after.could_have} {outcome.among}. {_OBSERVED} To try other words instead, edit"
        f" {stored.path}: the count then starts again.",
        evidence=quotes[-3:],
        doubt=held.doubt_of(quotes),
    )
    _once(store, settings, stored.item, suggestion)


def for_skill(store: Store, settings: Settings, name: str, update: Update) -> None:
    """An update that was followed by more corrections is proposed for reverting."""
    operation, outcome = update.operation, update.outcome
    before, after = outcome.before, outcome.after
    if outcome.verdict != "worse":
        return
    suggestion = Suggestion(
        intent=Prepared(name),
        kind="judgement",
        actor=ACTOR,
        project=update.project,
        target=f"last update of skill {name}",
        title=f"Revert the last update of {name}: more corrections followed it",
        fingerprint=fingerprint("revert", name, str(operation.at)),
        reason=f"Since operation {operation.id} ({operation.summary}), you corrected the agent in"
        f" {after.came_back} of {after.could_have} {outcome.among}. Before, it was"
        f" {before.came_back} of {before.could_have}. {_OBSERVED}",
    )

    def revert(changes: Changes) -> None:
        for change in update.files:
            changes.put(change.path, change.before)

    _once(store, settings, ItemId.of("skill", update.project, name), suggestion, revert)


def reworded_at(store: Store, stored: Stored) -> float:
    """When a lesson was found reworded after it was proposed, or 0."""
    sql = "SELECT version, since FROM follow_ups WHERE project = ? AND item = ?"
    version, since = store.db.run(sql, *stored.item).fetchone() or ("", 0.0)
    return float(since) if version in ("", _version(stored)) else store.clock()


def note_rewordings(store: Store) -> None:
    """A lesson that was reworded after it was proposed is counted afresh from now."""
    proposed = store.db.run("SELECT project, item, version FROM follow_ups WHERE version != ''")
    for project, item, version in proposed.fetchall():
        if (stored := lessons.get(store, project, item)) and version != _version(stored):
            sql = "UPDATE follow_ups SET version = '', since = ? WHERE project = ? AND item = ?"
            store.db.run(sql, store.clock(), project, item)


def _version(stored: Stored) -> str:
    return fingerprint("recurs", stored.lesson.fingerprint)


def _once(
    store: Store,
    settings: Settings,
    item: ItemId,
    suggestion: Suggestion,
    prepare: Stage | None = None,
) -> None:
    row = (*item, suggestion.fingerprint)
    if store.db.value("SELECT 1 FROM follow_ups WHERE (project, item, version) = (?, ?, ?)", *row):
        return
    changes = Changes(store)
    submission.submit(changes, settings, suggestion, prepare)
    sql = "INSERT INTO follow_ups VALUES (?1, ?2, ?3, 0) ON CONFLICT DO UPDATE SET version = ?3"
    changes.on_commit(lambda store: store.db.run(sql, *row))
    operations.apply(changes, ACTOR, suggestion.project, suggestion.title)
