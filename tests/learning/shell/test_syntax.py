"""The reader against Bash itself: a command is found if, and only if, Bash runs it."""

import re
import subprocess

import pytest

from learnctl_learning.shell.commands import commands, layers

pytestmark = pytest.mark.slow

# `@` is a command. Any branch that it is in is taken. A and B name here-documents.
HERE_DOCUMENTS = [
    "cat <<A\n@\nA",
    "cat <<A\nx\nA\n@",
    "cat <<A <<B\nx\nA\n@\nB",
    "cat <<A <<'B'\n@\nA\nx\nB",
    "cat <<A; @\nx\nA",
    "cat <<A | cat <<B\nx\nA\n@\nB",
    "cat <<A >/dev/null # c\n@\nA",
    "<<A cat\n@\nA",
    "(cat <<A)\n@\nA",
    "cat <<A\n A\n@\nA",
    "cat <<A\nA_\n@\nA",
    "cat <<A\nx\\\nA\n@\nA",
    "cat <<-A\n\tx\n\tA\n@",
    'cat <<"A"B\nA\n@\nAB',
    "cat << 'A B'\nA\n@\nA B",
    "cat <<'A'\n$(@\n)\nA",
    "cat <<\\A\n$(@\n)\nA",
    "cat <<A\n  $(@\n)\nA",
    "cat <<A\nit's `@`\nA",
    "cat <<A\n\\$(@)\nA",
    "echo \"$(cat <<'A'\n) it's \"\n@\nA\n)\"",
    "echo $((1<<2))\n@",
    "((1<<2))\n@",
    "cat <<<'@'",
]
OTHERS = [
    *('echo "$(@\n)"', "echo `@`", "cat <(@\n)", "X=$(@\n)", "echo ${X:-$(@\n)}", "[[ $(@\n) ]]"),
    *("(@\n)", "{ @\n}", "true && @", "false || @", "true |& @", "time @", "2>/dev/null @"),
    *("if true; then @\nfi", "for i in 1; do @\ndone", "f() { @\n}; f", "function f { @\n}; f"),
    *("case a in (b|c) ;; a) @\n;; esac", "case a in a) ;; esac; @", "[[ a < b || a ]] && @"),
    *("echo '@'", 'echo "@"', "echo $'a\\'; @'", 'echo "a\\"; @"', "echo ${X:-@}", "X=(@)"),
    *("true # @", "echo a#b ${#X}; @", 'echo "it\'s"; @', "bash -c '@'", "eval '@'"),
]
ALONE = [
    *("X=(\n a # it's\n)\n@", "X=(\n a # not `@`\n)", "{ time -p { @; }; } 2>/dev/null"),
    *("for ((i=0; i<1; i++)) do @; done", "set a; for i do @; done", "if [[ a ]] then @; fi"),
    *("if ((1)) then @; fi", "for i in do @; do true; done", "trap '@' EXIT", "trap - EXIT"),
    *("bash -Eeuc '@'", "bash -c -e '@'", "bash -c -- '@'", "bash -nc '@'", "bash -c true '@'"),
    *("bash -c $'true\\n@'", "bash -c $'echo \\'a; @\\''", 'bash -c "echo \\$(@)"'),
    *('bash -c "echo \\`@\\`"', "find . -prune -exec true \\; -exec @ \\;"),
    "find . -prune -exec echo -exec @ \\;",
]


def within(outer, inner):
    return re.sub("[AB]", lambda name: name[0] * 2, outer).replace("@", inner)


@pytest.mark.parametrize("outer", HERE_DOCUMENTS + OTHERS + ALONE)
def test_it_agrees_with_bash(outer, tmp_path):
    inners = HERE_DOCUMENTS if outer in OTHERS and "'@'" not in outer else OTHERS
    inners = [] if outer in ALONE else inners
    lines = [within(outer, inner).replace("@", "touch ran") for inner in ["@", *inners]]
    compared = 0
    for line in lines:
        (tmp_path / "ran").unlink(missing_ok=True)
        env = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path), "TIMEFORMAT": ""}
        done = subprocess.run(
            ["bash", "-c", line], cwd=tmp_path, env=env, input=b"", capture_output=True
        )
        if not done.stderr:
            found = any(("touch", "ran") in layers(each.words) for each in commands(line))
            assert found == (tmp_path / "ran").exists(), line
            compared += 1
    assert compared
