"""The prompts that `remember:` has already turned into facts."""

from collections.abc import Sequence

from msgspec.structs import replace

from learnctl_learning.lessons import remembering
from learnctl_learning.text import clip
from learnctl_learning.transcripts.evidence import QUOTE_LIMIT, Evidence
from learnctl_learning.transcripts.steps import Step
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_NO_RECORD = "remember "
_MASK = "(a fact, which is already stored)"


def said(words: str, session: str, now: float) -> Evidence:
    """Neither a command nor a prompt that is still being submitted has a record to point to."""
    return Evidence(_quote(words), "user", session, f"{_NO_RECORD}{now}", now)


def masked(store: Store, steps: Sequence[Step]) -> list[Step]:
    """The steps with remembered facts blanked out, so that a model cannot store them again."""
    sql = f"SELECT 1 FROM evidence WHERE session = ? AND quote = ? AND uuid LIKE '{_NO_RECORD}%'"
    return [
        replace(step, text=step.text.replace(words, _MASK, 1))
        if (words := _asked(step)) and store.db.value(sql, step.session, _quote(words))
        else step
        for step in steps
    ]


def records(store: Store, quotes: Sequence[Evidence]) -> set[str]:
    """The stored prompts that these quotes came from."""
    return {
        step.uuid
        for each in quotes
        if each.session and each.uuid.startswith(_NO_RECORD)
        for step in turns.messages_of(store, each.session)
        if (words := _asked(step)) and _quote(words) == each.quote
    }


def _asked(step: Step) -> str:
    return remembering.asked(step.text) if step.spoken else ""


def _quote(words: str) -> str:
    return clip(remembering.fact(words).text, QUOTE_LIMIT)
