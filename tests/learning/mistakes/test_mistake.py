"""A mistake's state, and the lines of an instruction that cause it."""

import pytest

from learnctl_learning.mistakes.causes import causes
from learnctl_learning.mistakes.mistake import OnDisk
from tests.learning.mistakes.histories import mistakes, times, told, used
from tests.learning.signals.sessions import failed, ok

NO_PYTEST = failed("pytest", "pytest: command not found")
MISSPELT = used("Read", "lint.yml", "File does not exist."), used("Read", "lint.yaml")


def states(*days, **world):
    return [each.state for each in mistakes(*days, **world)]


def test_one_session_is_listed_and_not_told():
    [found] = mistakes(*times(1, NO_PYTEST, ok("uv run pytest")))
    assert (found.state, found.text) == ("once", "`pytest` failed; `uv run pytest` worked")


@pytest.mark.parametrize(
    ("later", "state"),
    [
        ("cd a && pytest -q | tail", "retired"),
        ("uv run pytest", "known"),
        ("pytest || true", "known"),
        ("source .venv/bin/activate && pytest", "known"),
        ("git commit -m 'a; pytest'", "known"),
    ],
)
def test_it_retires_when_what_was_blamed_has_worked(later, state):
    assert states(*times(2, NO_PYTEST), [ok(later)]) == [state]


def test_a_command_that_works_and_fails_by_turns_is_not_said_to_fail_always():
    first, second = times(2, NO_PYTEST)
    assert told(first, [ok("pytest")], second, [ok("pytest")]) == [
        "`pytest` has failed here (command not found)"
    ]


def test_with_no_cure_a_line_has_to_name_what_to_avoid():
    def building(*packages):
        error = "ERROR None of the selected packages has a build script"
        return [[failed(f"pnpm --filter {each} build", error)] for each in packages]

    assert "`pnpm --filter ui build`" in told(*building(*["ui"] * 3))[0]
    assert told(*building("ui", "db", "api")) == []
    too_large = "File content (30000 tokens) exceeds maximum allowed tokens (25000)."
    assert states(*times(3, used("Read", "plan.md", too_large))) == ["unclear"]


def test_it_expires():
    assert states(*times(2, NO_PYTEST), today=70) == ["expired"]


def test_a_failure_that_never_had_words_is_not_listed_once_it_is_old():
    days = times(2, failed("just lint", "ERROR task failed"))
    assert (states(*days), states(*days, today=70)) == (["unclear"], [])


def test_a_path_that_sessions_had_and_lost_is_not_back_because_of_a_leftover():
    days = [[used("Read", "old")], *times(3, used("Read", "old", "File does not exist."))]
    assert told(*days, disk=lambda path: OnDisk("file", -1)) == [
        "`old` was missing in the latest sessions"
    ]
    assert told(*days, disk=lambda path: OnDisk("file", 1)) == []


def test_a_path_is_judged_by_the_checkout_that_is_told():
    assert states(*times(2, *MISSPELT), disk=lambda path: OnDisk("file")) == ["retired"]
    assert told(*times(3, *MISSPELT), disk=lambda path: OnDisk("missing")) == [
        "`lint.yml` does not exist"
    ]


def test_what_one_feature_branch_broke_is_not_said_of_another():
    error = "make: *** No rule to make target 'test'.  Stop."
    days = times(2, failed("make test", error, branch="rename"), ok("make check"))
    line = "On branch `rename`: `make test` fails here (No rule to make target test)"
    assert told([ok("make test")], *days, branch="main") == []
    assert told([ok("make test")], *days, branch="rename") == [f"{line}; `make check` worked"]


def test_a_risky_cure_waits_and_the_failure_is_told_meanwhile():
    [found] = mistakes(*times(2, NO_PYTEST, ok("sudo pytest")))
    assert (found.state, found.line) == ("waiting", "`pytest` fails here (command not found)")
    assert found.question.text.endswith("`sudo pytest` worked")


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("Run `pytest -q` first.", "Run `uv run pytest -q` first."),
        ("```\n$ pytest\n```", "$ uv run pytest"),
        ("See `lint.yml`.", "See `lint.yaml`."),
        ("Run `uv run pytest`.", None),
        ("Run `tox -e pytest`, as pytest is slow.", None),
        ("Never run `pytest` alone.", None),
        ("See `web/lint.yml`.", None),
    ],
)
def test_only_a_line_with_the_very_command_or_path_is_a_cause(line, mended):
    found = mistakes(*times(2, NO_PYTEST, ok("uv run pytest"), *MISSPELT))
    assert [c.mended for each in found for c in causes(each, line)] == ([mended] if mended else [])


def test_no_line_is_a_cause_without_an_agreed_replacement():
    [found] = mistakes(*times(3, NO_PYTEST))
    assert list(causes(found, "Run `pytest`.")) == []
