import pytest

from learnctl_daemon.backends import models
from learnctl_daemon.backends.base import Usage
from learnctl_state.settings import Model


@pytest.mark.parametrize(
    ("name", "dollars", "effort", "claude_code"),
    [
        ("claude-sonnet-5-5", 10, True, (2, 1, 284)),
        ("us.anthropic.claude-sonnet-5-5-v1:0", 10, True, (2, 1, 284)),
        ("claude-sonnet-5-6", 15, True, (2, 1, 284)),
        ("claude-sonnet-4-5-20250929", 15, False, ()),
        ("claude-sonnet-4-20250514", 15, False, ()),
        ("claude-haiku-5-5", 0.5, True, (2, 1, 293)),
        ("claude-haiku-4-5", 5, False, ()),
        ("claude-opus-4-1", 75, False, ()),
        ("sonnet[1m]", 15, False, ()),
        ("Opus", 25, False, ()),
        ("best", 50, False, ()),
        ("llama-3", 75, False, ()),
    ],
)
def test_a_name_finds_its_family(name, dollars, effort, claude_code):
    assert models.cost(Model(), name, Usage(0, 1_000_000)).usd == dollars
    assert (models.takes_effort(name), models.claude_code_since(name)) == (effort, claude_code)
