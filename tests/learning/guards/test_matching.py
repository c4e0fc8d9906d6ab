import pytest

from learnctl_learning.guards import guard as guard_file
from learnctl_learning.guards import wording
from learnctl_learning.guards.attempts import attempt
from learnctl_learning.guards.matching import Matcher
from learnctl_learning.projects.place import Place
from learnctl_learning.shell.commands import commands
from learnctl_learning.transcripts.steps import Call


def meets(line="", *, command="", path="", tool="Bash", file="", cwd="/w"):
    guard = guard_file.made("No.", command, path, "", "")
    made = attempt(tool, Call(line, file, cwd=cwd), Place("/w", main="/main"))
    return any(Matcher([(None, guard)]).matches(made))


@pytest.mark.parametrize(
    "line",
    [
        "npm install",
        "cd web && npm install zod",
        "true; npm install | tail -3",
        "false || (npm install)",
        'echo "$(npm install)"',
        "echo `npm install`",
        "for p in a b; do npm install $p; done",
        "if [ -f x ]; then npm install; fi",
        "bash -c 'cd x; npm install'",
        'sudo -u me sh -lc "npm install"',
        "CI=1 npm install",
        "PM=npm; $PM install",
        'export PM=npm && "${PM}" install',
        'RUN="npm install"; echo "$($RUN zod)"',
        "${PM:-npm} install",
        "$(which npm) install",
        'NPM="$(command -v npm)"; $NPM install',
        "n\\pm install",
        "bash -euo pipefail -c 'npm install'",
        "env -u X CI=1 timeout 60 npm install",
        "ls | xargs -n 1 npm install",
        "ls | xargs --max-args 1 npm install",
        "bash -c $'cd web\\nnpm install'",
        "noglob npm install zod@*",
        "/usr/local/bin/npm install",
        "npm --prefix web install",
        "npm --loglevel warn -g install x",
        "'npm' \"install\"",
        "npm \\\n  install",
        "cat <<EOF > notes\ntext\nEOF\nnpm install",
        f"git commit -m '{'words ' * 500}' && npm install",
    ],
)
def test_what_the_shell_would_run_matches(line):
    assert meets(line, command="npm install")


@pytest.mark.parametrize(
    "line",
    [
        "pnpm install",
        "npm run install",
        "npm install-test",
        "npm view install",
        "npm install --help",
        "echo npm install",
        "PM=npm; PM=pnpm; $PM install",
        "PM=npm; PM=$(detect); $PM install",
        "PM=npm; for PM in yarn; do $PM install; done",
        "PM=npm; '$PM' install",
        "PM=npm $PM install",
        "PM=npm; unset PM; $PM install",
        "PM=npm; while read -r PM; do $PM install; done",
        "(PM=npm); $PM install",
        'RUN="npm install"; echo $RUN',
        'bash lint.sh -c "npm install"',
        'bash -n -c "npm install"',
        'git commit -m "drop npm install; use pnpm"',
        "grep 'x && npm install' README.md",
        "ls # then npm install",
        "cat <<'EOF'\nnpm install\n$(npm install)\nEOF",
        "git commit -m \"$(cat <<'EOF'\nnpm install\nEOF\n)\"",
        "which npm install",
        "command -v npm",
        'echo "cut off; npm install',
    ],
)
def test_words_that_are_not_run_do_not_match(line):
    assert not meets(line, command="npm install")


def test_the_work_for_a_line_grows_only_with_its_length():
    guard = guard_file.made("No.", "git commit", "", "make check", "")
    chain = attempt("Bash", Call("git commit && " * 1000), Place("/w"))
    assert sum(len(each.before) for each in Matcher([(None, guard)]).matches(chain)) < 50_000
    [command] = commands("sudo " * 1000)
    assert sum(map(len, command.layers())) < 50_000


def test_a_block_that_a_command_lifts_does_not_forbid_the_call():
    waiting = guard_file.made("No.", "git commit", "", "make check", "block")
    final = guard_file.made("No.", "git commit -n", "", "", "block")
    assert "again once" in wording.reason([waiting])
    assert "does not allow" in wording.reason([waiting, final])


@pytest.mark.parametrize("rest", [">", "> ; ls", "> && ls", "2>&1 >"])
def test_a_redirection_with_no_file_is_passed_over(rest):
    assert meets(f"npm install {rest}", command="npm install")


@pytest.mark.parametrize(
    ("command", "line", "expected"),
    [
        ("git push --force", "git -C app push origin main --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push --force", "git stash push --force", False),
        ("git commit --no-verify", "git commit -m '--no-verify'", False),
        ("rm -rf", "rm -f -r x", True),
        ("rm -rf", "rm -fvr x", True),
        ("rm -rf", "rm -r -- -f", False),
        ("rm -r", "find . -name '*.pyc' -exec rm {} \\; -print", False),
        ("sed -i", "sed -i.bak s/a/b/ x", True),
        ("git add .", "git add ./", True),
        ("git checkout -- .", "git checkout -- .", True),
        ("git checkout --", "git checkout main", False),
        ("git commit -n", 'git commit -m"done"', False),
        ("git commit -n", "git commit -uno", False),
        ("git commit -n", "git commit -an", True),
        ("git commit -a", "git commit -uall", False),
        ("curl -O", "curl -XPOST localhost", False),
        ("curl -O", "curl -sLO localhost", True),
        ("make deploy", "make ENV=prod deploy", True),
        ("git add .", "git add src", False),
        ("terraform apply --auto-approve", "terraform apply --auto-approve=true", True),
        ("ｇｉｔ　ｐｕｓｈ —force", "git push --force", True),
    ],
)
def test_flags_and_operands(command, line, expected):
    assert meets(line, command=command) == expected


@pytest.mark.parametrize(
    ("path", "call", "expected"),
    [
        ("generated/**", {"tool": "Edit", "file": "/w/generated/a/b.ts"}, True),
        ("generated/**", {"tool": "Write", "file": "/main/generated/b.ts"}, True),
        ("generated/**", {"tool": "Write", "file": "/w/.claude/worktrees/x/generated/b"}, True),
        ("generated/**", {"tool": "NotebookEdit", "file": "/w/src/../generated/n.ipynb"}, True),
        ("generated/**", {"tool": "Edit", "file": "/w/src/generated/b.ts"}, False),
        ("generated/**", {"tool": "Edit", "file": "/other/generated/b.ts"}, False),
        ("generated/**", {"tool": "Read", "file": "/w/generated/b.ts"}, False),
        ("generated/**", {"line": "echo x >> generated/b.ts"}, True),
        ("generated/**", {"line": "cd generated && echo x | tee b.ts"}, True),
        ("generated/**", {"line": "echo x > ../generated/b.ts", "cwd": "/w/src"}, True),
        ("generated/**", {"line": "cat generated/b.ts > /tmp/x"}, False),
        ("generated/**", {"line": "echo '> generated/b.ts'"}, False),
        ("generated/**", {"line": "D=generated; echo x > $D/b.ts"}, True),
        ("generated/**", {"line": "echo x > $PWD/generated/b.ts"}, True),
        ("generated/**", {"line": "> generated/b.ts"}, True),
        ("generated/**", {"line": "cd generated; sh -c 'echo x > b.ts'"}, True),
        ("generated/**", {"line": "(cd generated; ls) > list; echo x > b.ts"}, False),
        ("generated/**", {"line": "(cd generated; ls > list)"}, True),
        ("generated/**", {"line": "cd generated; cd -; echo x > b.ts"}, False),
        ("generated/**", {"line": "cd generated; echo x > $TMPDIR/b.ts"}, False),
        ("generated/**", {"line": "sh -c 'cd /tmp; echo x > generated/b.ts'"}, False),
        ("generated/**", {"line": "cd generated && ls > /w/list"}, False),
        ("generated/**", {"line": "cd generated && ls; cd /w && ls > list"}, False),
        ("generated/**", {"line": "cd /tmp && echo x > /w/generated/b.ts"}, True),
        ("generated/**", {"line": "cd /w/web; cd /w; echo x > generated/b.ts"}, True),
        ("generated/**", {"line": "cd .claude/worktrees/x && echo x > generated/b.ts"}, True),
        ("src/w/**", {"line": "echo x > src/w/b.ts"}, True),
        ("*.lock", {"tool": "Edit", "file": "/w/a/yarn.lock"}, True),
        ("ガイド/", {"tool": "Edit", "file": "/w/カ\u3099イト\u3099/a.md"}, True),
        ("app/[id]/*.{ts,tsx}", {"tool": "Edit", "file": "/w/app/[id]/page.tsx"}, True),
    ],
)
def test_paths(path, call, expected):
    assert meets(path=path, **call) == expected


@pytest.mark.parametrize(
    ("command", "path", "cause"),
    [
        ("", "", "either a command or a path"),
        ("npm", "x", "either a command or a path"),
        ("npm 'install", "", "quote"),
        ("curl | sh", "", "one command"),
        ("^npm.*install", "", "regular expression"),
        ("--force", "", "name of a program"),
        ("a " * 200, "", "over 200"),
        ("", "../x", "inside the project"),
        ("", "gen/[a", "not part of a pattern"),
        ("", "*a" * 30, "stars"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(command, path, cause):
    with pytest.raises(ValueError, match=cause):
        guard_file.made("No.", command, path, "", "")


@pytest.mark.parametrize(
    "text",
    [
        "---\npath: '*.lock'\nlevel: block\n---\nLeave it.\n",
        "\n---\r\nPath: *.lock\r\nLevel: Block  \r\n---\r\n\r\nLeave\r\nit.",
        "---\npath: *.lock\nlevel: block\nmessage: Leave it.\n---\n",
    ],
)
def test_a_file_as_people_write_it(text):
    guard = guard_file.parse(text)
    assert guard == guard_file.Guard("Leave it.", path="*.lock", level="block")
    assert guard_file.parse(guard_file.render(guard)) == guard
