import pytest

from learnctl_learning.signals.rules import plain_rule


@pytest.mark.parametrize(
    ("message", "rule"),
    [
        ("From now on always rebase", "From now on always rebase"),
        ("Thanks. Never push to main! Now fix the test.", "Never push to main!"),
        ("great, always run the linter first", "great, always run the linter first"),
        ("Use pnpm from now on.", "Use pnpm from now on."),
        ("直りました。今後はコミット前にテストを流して。", "今後はコミット前にテストを流して。"),
        ("二度と main に push しないでください", "二度と main に push しないでください"),
        ("never mind, do the other one", ""),
        ("Always fails on CI.", ""),
        ("should we always rebase from now on?", ""),
        ("the doc says:\n> Always use tabs.", ""),
        ("```\nNever commit secrets.\n```", ""),
        ("今後はどうなりますか？", ""),
        ("Always return JSON. " + "The task goes on. " * 80, ""),
    ],
)
def test_only_a_rule_that_is_plainly_laid_down_is_found(message, rule):
    assert plain_rule(message) == rule
