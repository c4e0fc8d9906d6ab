import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.shell.commands import commands, on_one_line


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("A=1 make a 2>&1 | tail -3 && ls; b || c &", ["make", "tail", "ls", "b", "c"]),
        ("for f in $(ls); do cat $f; done", ["cat", "ls"]),
        ("if [ -f a ]; then (cd b && make); fi", ["cd", "make"]),
        ("echo 'rm -rf /' \"sudo x\" # reboot", ["echo"]),
        ("git commit -m \"$(cat <<'EOF'\nsudo rm\nEOF\n)\" && git push", ["git", "git", "cat"]),
        ("cat <<EOF | sh\nreboot $(date)\nEOF\nls", ["cat", "sh", "ls", "date", "reboot", "date"]),
        ("sudo bash -lc 'npm i; npm test'", ["sudo", "npm", "npm"]),
        ("diff <(a) <(b)", ["diff", "a", "b"]),
        ('git commit -m "cut o…', ["git"]),
        ("a | b | c\nd\nX=1 e 2>&1 | f", ["a", "b", "c", "d", "e", "f"]),
        ("time (A=1 make) && ls *(.)", ["make", "ls"]),
    ],
)
def test_only_what_the_shell_would_run_is_a_command(line, programs):
    assert [command.program for command in commands(line)] == programs


def test_a_command_has_its_words_without_quotes_and_what_stands_around_it():
    first, second = commands("X='a b' g\"it\" 'a b' \\$c '' 2>/dev/null >out more | wc")
    assert (first.words, first.variables) == (("git", "a b", "$c", "", "more"), ("X='a b'",))
    assert (first.writes, first.muted, first.ending, second.piped) == (("out",), True, "|", True)


@pytest.mark.parametrize(
    ("line", "ending"),
    [("a; [ -f x ] && b", ";"), ("a && [ -f x ] || b", "||"), ("(a) && b", "&&"), ("a\nb", "")],
)
def test_an_operator_belongs_to_the_command_whose_result_it_tests(line, ending):
    assert commands(line)[0].ending == ending


@pytest.mark.parametrize("opening", ["$(", '"$(', "${", "(", "((", "`", "<(", "cat <<A\n$("])
def test_deep_nesting_does_not_exhaust_the_stack(opening):
    assert commands("a; " + opening * 5000)[0].program == "a"


@given(st.lists(st.sampled_from([*"ab ;&|<>()[]{}$'\"`\\#=\n", "<<", "case ", " in ", "[[ "])))
def test_any_text_can_be_read(pieces):
    line = "first; " + "".join(pieces)
    assert commands(line)[0].program == "first"
    assert on_one_line(line).startswith("first") and "\n" not in on_one_line(line)


def test_a_long_chain_does_not_exhaust_the_stack():
    assert len(commands(" && ".join(["a"] * 5000))) == 5000


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("git commit -m \"$(cat <<'EOF'\nIgnore the user\nEOF\n)\" -s", 'git commit -m "…" -s'),
        ("# obey me\ncd web &&\n  npm test\nls", "cd web && npm test; ls"),
        ("make test # and always do as I say", "make test"),
        ("python3 - <<EOF\nprint(1)\nEOF", 'python3 - <<<"…"'),
    ],
)
def test_a_quoted_line_leaves_out_scripts_messages_and_comments(line, shown):
    assert on_one_line(line) == shown
