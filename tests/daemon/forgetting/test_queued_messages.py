"""A message in the queue of an old Claude Code is kept no longer than any other."""

import json
from datetime import UTC, datetime

import pytest

from learnctl_protocol.messages.forget import Forget
from tests.support.sandbox import write

WORDS = "the client is zanzibar, never say so"


def queue(h, session, operation, content=None):
    h.clock.advance(1)
    at = datetime.fromtimestamp(h.clock(), UTC).isoformat()
    record = {"type": "queue-operation", "operation": operation, "timestamp": at}
    session.raw(json.dumps(record | {"content": content}).encode() + b"\n")


def enqueued(h, cwd=None):
    session = h.session(cwd, version="2.1.63").user("fix it").bash("ls")
    queue(h, session, "enqueue", WORDS)
    return session


def is_stored(h):
    texts = [*h.db.column("SELECT carry FROM transcripts"), *h.db.column("SELECT text FROM steps")]
    return "zanzibar" in str(texts)


@pytest.mark.parametrize("how", ["excluded", "skipped"])
async def test_it_is_not_kept_of_a_session_that_is_not_read(h, how):
    h.configure(exclude=[str(h.root / "private")])
    session = enqueued(h, h.root / "private/notes" if how == "excluded" else None)
    if how == "skipped":
        write(h.paths.skipped / session.id, "")
    await h.read()
    assert not is_stored(h)


@pytest.mark.parametrize("by", ["matching", "session"])
async def test_it_is_forgotten_while_it_waits(h, by):
    session = enqueued(h)
    await h.read()
    assert is_stored(h)
    await h.ask(Forget(h.scope(), by, "zanzibar" if by == "matching" else session.id))
    queue(h, session, "remove")
    await h.read()
    assert not is_stored(h)


async def test_it_stays_forgotten_when_the_database_is_rebuilt(h):
    queue(h, enqueued(h), "remove")
    await h.read()
    h.clock.advance(days=400)
    await h.chores()
    await h.ask(Forget(h.scope(), "matching", "zanzibar"))
    h.lose_database()
    await h.read()
    assert not is_stored(h)


async def test_one_that_was_never_handed_over_does_not_pass_for_a_later_one(h):
    session = enqueued(h).user("resumed")
    queue(h, session, "enqueue", "and test it")
    queue(h, session, "remove")
    await h.read()
    assert [step.text for step in h.steps("queued")] == ["and test it"]
