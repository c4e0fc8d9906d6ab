"""Patterns and guard files, on generated input."""

import shlex
from contextlib import suppress

from hypothesis import assume, given
from hypothesis import strategies as st

from learnctl_learning.guards import guard as guard_file
from learnctl_learning.guards import paths
from learnctl_learning.steps.actions import Action
from tests.support.guards import guard, verdict


def joined(pieces, between="", most=8):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=most).map(between.join)


WORDS = ["push", "install", "add", "-f", "-rf", "--force", "--no-verify", "a.txt", ".", "x=1"]
COMMANDS = st.builds(
    "{} {}".format, st.sampled_from(["git", "npm", "rm", "tool"]), joined(WORDS, " ", 4)
)
NOISE = joined(
    [*"ab /*?[]{},!.-$'\"`\\#:;|&<>()\n\t\0　Ｎ", "git ", "rm ", "sed -i ", "**/", "<<"], most=20
)
PATHS = joined(["src", "資料", "a.ts", "[id]", "my file", "yes", "1.0"], "/", 4)
TEXTS = joined([*"ab:#'\"[]{}*&!@ 日-", "null", "1.10", "---"])
AROUND = ["{}", "cd a && {} | tail", "sudo {}", "wrap -- {}", "echo $({})", "sh <<E\n{}\nE"]


@given(COMMANDS, st.sampled_from(AROUND))
def test_a_command_meets_its_own_pattern_wherever_it_runs(command, around):
    assert verdict(Action("/w", around.format(command)), command=command).stopping


@given(COMMANDS, st.sampled_from(["echo {}", "grep {} a", "cat <<E\n{}\nE", "ls # {}"]))
def test_a_command_that_is_only_quoted_never_matches(command, around):
    assert not verdict(Action("/w", around.format(shlex.quote(command))), command=command).stopping


@given(PATHS, PATHS)
def test_a_path_matches_itself_and_all_below_it(path, below):
    assert paths.matches(path, path) and paths.matches(f"{path}/**", f"{path}/{below}")
    assert not paths.matches(f"/{path}", f"other/{path}")


@given(st.sampled_from(["command", "path"]), NOISE, NOISE)
def test_any_pattern_is_refused_with_a_reason_or_can_check_any_call(key, pattern, line):
    try:
        guard(**{key: pattern})
    except ValueError as error:
        assert str(error).startswith("it")
    else:
        assert len(verdict(Action("/w", line), **{key: pattern}, on_branch="main").stopping) <= 1


@given(st.lists(COMMANDS, max_size=3), st.lists(PATHS, min_size=1), st.lists(TEXTS), st.booleans())
def test_a_guard_is_the_same_after_it_is_saved_however_the_lines_end(commands, files, texts, crlf):
    made = None
    with suppress(ValueError):
        made = guard(command=commands, path=[] if commands else files, content=texts)
    assume(made)
    text = guard_file.render(made)
    assert guard_file.parse(f"\ufeff{text}".replace("\n", "\r\n") if crlf else text) == made


@given(st.dictionaries(st.sampled_from(["command", "path", "except", "finish", "level"]), NOISE))
def test_any_file_is_refused_with_a_reason_or_stays_the_same_when_saved(fields):
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    try:
        parsed = guard_file.parse(f"---\n{header}---\nNo.\n")
    except ValueError as error:
        assert str(error)
    else:
        assert guard_file.parse(guard_file.render(parsed)) == parsed
