"""The offer to read the person's words in all of the stored history, and the most it can cost."""

from functools import partial
from math import ceil

from anyio.to_thread import run_sync

from learnctl_daemon.backends import models
from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.core import Core
from learnctl_daemon.distilling.observe import OBSERVE
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.runs.model_access import REPLY_TOKENS, THINKING_TOKENS
from learnctl_protocol.messages.lessons import HistoryOffer, OfferHistory
from learnctl_state.distilling import words
from learnctl_state.settings import Settings
from learnctl_state.transcripts import turns

# The most that goes with the words: the prompt and known lessons, and what led up to a message.
_BYTES_PER_CALL = 45_000
_BYTES_PER_MESSAGE = 400


async def offer(backends: Backends, core: Core, request: OfferHistory) -> HistoryOffer:
    store, settings = core.store, core.config.settings
    if request.accept is not None:
        words.settle_reach(store, whole=request.accept)
    reach, typed = words.reach(store), await run_sync(turns.measure_words, store, None)
    usual = settings.backfill_days == Settings().backfill_days and settings.schedule == "auto"
    reply = HistoryOffer(
        [], 0, 0, 0, settings.limits.daily_usd, reach.whole, usual and not reach.offered
    )
    if (backend := backends.chosen(settings.model)) is None:
        return reply

    model = settings.model.deep
    for project in sorted(core.projects.all(), key=lambda each: -turns.last_active(store, each.id)):
        own = typed.get(project.id)
        if own and OBSERVE.is_on(core.settings(project)) and not core.is_off(project):
            # A chunk ends with a whole session, so on average it may be only half full.
            chunks = max(own.size / words.CHUNK_BYTES, own.messages / words.CHUNK_MESSAGES)
            calls = 1 if chunks <= 1 else ceil(2 * chunks)
            size = (own.size + own.messages * _BYTES_PER_MESSAGE) // calls + _BYTES_PER_CALL
            most = backend.worst_case(size, REPLY_TOKENS + THINKING_TOKENS)
            markup = backend.markup(settings.model, model)
            reply.projects.append(project.id)
            reply.messages += own.messages
            reply.calls += calls
            reply.most_usd += calls * models.cost(settings.model, model, most, markup).usd
    return reply


def feature(backends: Backends) -> Feature:
    return Feature(commands=[Command(OfferHistory, partial(offer, backends), fresh=["turns"])])
