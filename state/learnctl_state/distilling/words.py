"""The person's words as `observe` reads them: how far back, and with what around them."""

from msgspec.structs import replace

from learnctl_learning.distilling import echoes
from learnctl_learning.signals.corrections import teaches
from learnctl_learning.steps.steps import Step, by_session
from learnctl_state.lessons import evidence, remembered
from learnctl_state.lessons.tables import REACH, Reach
from learnctl_state.runs import chunks
from learnctl_state.runs.chunks import Chunk, Portion
from learnctl_state.settings import Settings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

PASS = "observe"
CHUNK_BYTES = 50_000
CHUNK_MESSAGES = 400
_LEAD_IN = 4
_EARLIER_MESSAGES = 3000
_ECHO_SHARE = 25  # earlier messages take a 25th of a prompt's room


def reach(store: Store) -> Reach:
    return REACH.get(store.db) or Reach()


def settle_reach(store: Store, *, whole: bool) -> None:
    """Note whether the person wants all of their history read."""
    before = reach(store)
    with store.transaction():
        if whole and not before.whole:
            chunks.rewind(store, PASS)  # an offset may have passed over a session's older part
        REACH.put(store.db, replace(before, whole=whole or before.whole, offered=True))


def portion(store: Store, settings: Settings) -> Portion:
    now = reach(store)
    since = 0 if now.whole else chunks.horizon(store, settings, now.after_call)
    return Portion(CHUNK_BYTES, CHUNK_MESSAGES, since, words_only=True)


def in_context(store: Store, settings: Settings, chunk: Chunk, room: int) -> list[Step]:
    """A chunk's messages with what led up to each, and earlier messages that they may repeat.

    Each session's steps stay together, and the oldest session comes first.
    """
    messages = [step for step in chunk.steps if step.spoken]
    since = portion(store, settings).since or 0
    more = [step for message in messages for step in _lead_in(store, chunk.project, message)]
    more += echoes.echoes(messages, _passed_over(store, chunk, since), room // _ECHO_SHARE)
    more = remembered.masked(store, [step for step in more if step.at >= since])
    return by_session([*more, *messages])


def _lead_in(store: Store, project: str, message: Step) -> list[Step]:
    """The agent's last call, with any refusal before it. For a correction, its last words too."""
    turn: list[Step] = []
    for step in turns.before(store, project, message, _LEAD_IN):
        turn = [] if step.spoken else [*turn, step]
    kinds = ("tool", "interrupt", "prose") if teaches(message) else ("tool", "interrupt")
    last = {step.kind: step for step in turn if step.kind in kinds}
    refusals = turns.refusals_before(store, project, last["tool"]) if "tool" in last else []
    return [*refusals, *last.values()]


def _passed_over(store: Store, chunk: Chunk, since: float) -> list[Step]:
    """The short messages that were read before, and that no lesson rests on."""
    read_upto = chunks.offsets(store, PASS, chunk.project)
    cited = evidence.records(store, chunk.project)
    short = turns.short_messages(store, chunk.project, since, echoes.LONGEST, _EARLIER_MESSAGES)
    return [s for s in short if s.id <= read_upto.get(s.session, 0) and s.uuid not in cited]
