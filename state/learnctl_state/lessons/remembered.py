"""The prompts that ask to have something remembered or lay down a rule, and which are stored."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from learnctl_learning.excerpts.evidence import QUOTE_LIMIT, Evidence
from learnctl_learning.lessons import remembering
from learnctl_learning.signals.rules import plain_rule
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip
from learnctl_state.lessons import lessons
from learnctl_state.lessons.evidence import NO_RECORD
from learnctl_state.lessons.tables import LISTENING_SINCE, REQUESTS
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_MASK = "(a fact, which is already stored)"


class Statement(NamedTuple):
    words: str
    session: str
    at: float
    asked: bool = True
    """False for a rule that was laid down with no request to remember it."""
    everywhere: bool = False


def evidence_of(said: Statement) -> Evidence:
    """A statement as evidence. It has no transcript record yet, so it gets a stand-in id."""
    return Evidence(_quote(said.words), "user", said.session, f"{NO_RECORD}{said.at}", said.at)


def start_listening(store: Store) -> None:
    if LISTENING_SINCE.get(store.db) is None:
        LISTENING_SINCE.put(store.db, store.clock())


def note_requests(store: Store, project: str, steps: Sequence[Step]) -> None:
    """Queue the steps that a hook may have missed."""
    if found := [step.id for step in steps if step.spoken and _statement(store, step)]:
        REQUESTS.put(store.db, [*noted(store), *((project, step) for step in found)])


def noted(store: Store) -> list[tuple[str, int]]:
    """The projects and steps in the queue."""
    return REQUESTS.get(store.db) or []


def missed(store: Store, project: str, step_id: int) -> Statement | None:
    """What a step says, unless a hook has stored it or the person has ruled it out."""
    step = turns.get(store, step_id)
    said = _statement(store, step) if step else None
    if step is None or said is None or _was_stored(store, step, said.words):
        return None
    return None if lessons.is_ruled_out(store, project, remembering.fact(said.words)) else said


def settle(store: Store, project: str, step_id: int) -> None:
    """Take a request out of the queue, once the caller has stored it."""
    REQUESTS.put(store.db, [each for each in noted(store) if each != (project, step_id)] or None)


def _statement(store: Store, step: Step) -> Statement | None:
    """The request or rule in a step. A request from before learnctl first ran is ignored."""
    if (words := _asked(step)) and step.at >= (LISTENING_SINCE.get(store.db) or 0):
        everywhere = remembering.is_for_all_projects(step.text)
        return Statement(words, step.session, step.at, everywhere=everywhere)
    if step.kind != "command" and (words := plain_rule(step.text)):
        return Statement(words, step.session, step.at, asked=False)
    return None


def _was_stored(store: Store, step: Step, words: str) -> bool:
    sql = f"SELECT 1 FROM evidence WHERE session = ? AND quote = ? AND uuid LIKE '{NO_RECORD}%'"
    return bool(store.db.value(sql, step.session, _quote(words)))


def masked(store: Store, steps: Sequence[Step]) -> list[Step]:
    """The steps with remembered facts blanked out, so that a model cannot store them again."""
    return [
        replace(step, text=step.text.replace(words, _MASK, 1))
        if (words := _asked(step)) and _was_stored(store, step, words)
        else step
        for step in steps
    ]


def records(store: Store, quotes: Sequence[Evidence]) -> set[str]:
    """The stored prompts that these quotes came from."""
    return {
        step.uuid
        for each in quotes
        if each.session and each.uuid.startswith(NO_RECORD)
        for step in turns.messages_of(store, each.session)
        if (words := _asked(step)) and _quote(words) == each.quote
    }


def _asked(step: Step) -> str:
    return remembering.asked(step.text) if step.spoken else ""


def _quote(words: str) -> str:
    return clip(remembering.fact(words).text, QUOTE_LIMIT)
