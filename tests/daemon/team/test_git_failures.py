"""A failure of git is never an answer."""

import subprocess

import pytest

from learnctl_protocol.errors import Refusal
from tests.daemon.team.test_team import RULE, accept, commit, put, states


async def test_a_timeout_is_not_remembered_as_no_shared_items(h, monkeypatch):
    put(h)
    commit(h)
    await accept(h)
    h.git("commit", "--allow-empty", "-m", "More")
    run = subprocess.run

    def slow(command, **options):
        if "ls-tree" in command:
            raise subprocess.TimeoutExpired(command, 10)
        return run(command, **options)

    with monkeypatch.context() as patched:
        patched.setattr(subprocess, "run", slow)
        with pytest.raises(Refusal, match="git failed"):
            await states(h)
    assert RULE in await h.briefing()
