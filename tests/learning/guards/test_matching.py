import pytest

from learnctl_learning.guards import guard as guard_file
from learnctl_learning.guards import wording
from learnctl_learning.guards.decision import Entry, Rulebook
from learnctl_learning.hosts.claude_code.actions import action_of
from learnctl_learning.hosts.codex import actions as codex
from learnctl_learning.shell.commands import layers
from learnctl_learning.steps.actions import Action
from tests.support.guards import Checkouts, guard, verdict


def meets(line="", *, tool="Bash", file="", cwd="/w", **conditions):
    action = action_of(tool, {"command": line, "file_path": file}, cwd)
    return bool(action and verdict(action, **conditions).stopping)


@pytest.mark.parametrize(
    "line",
    [
        "npm install",
        "npm i",
        "npm add zod",
        "mise exec -- npm install",
        "mise exec node@20 -- rtk npm i",
        "mise x -- bash -c 'cd web && npm i'",
        "rtk npm install",
        "direnv exec . npm install",
        "dotenv -e .env npm install",
        "flock /tmp/lock sudo npm install",
        "bash <<EOF\ncd web\nnpm install\nEOF",
        "sudo bash -s web <<'EOF'\nnpm install\nEOF",
        "cat <<'EOF' | sh\nnpm install\nEOF",
        "echo 'npm install' | bash",
        "bash <<< 'npm install'",
        'echo "$(' * 12 + "npm install" + ')"' * 12,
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
        "npm info install",
        "man npm install",
        "git grep npm install",
        "sometool find npm install",
        "docker compose exec web npm install",
        "bash lint.sh <<EOF\nnpm install\nEOF",
        "python <<EOF\nnpm install\nEOF",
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
    assert sum(map(len, layers(("sudo",) * 1000))) < 50_000


@pytest.mark.parametrize(
    "line", ["$(" * 20 + "npm i" + ")" * 20, "$(" * 99, "eval " * 30 + "npm i"]
)
def test_a_line_that_is_too_deep_to_read_is_said_to_be_unchecked(line):
    assert "nested" in verdict(Action("/w", line), command="npm install").unchecked


@pytest.mark.parametrize(
    ("tool", "line"),
    [("Monitor", "npm install"), ("PowerShell", "& C:\\node\\npm.cmd `\n install")],
)
def test_other_tools_that_run_commands(tool, line):
    assert meets(line, tool=tool, command="npm install")


def test_a_block_that_a_command_lifts_does_not_forbid_the_call():
    def reason(*guards):
        rulebook = Rulebook(Entry(str(at), "global", each) for at, each in enumerate(guards))
        return wording.reason(rulebook.before(Action("/w", "git commit -n"), Checkouts(), {}))

    waiting = guard(command="git commit", unless_after="make check", level="block")
    assert "again once" in reason(waiting)
    assert "does not allow" in reason(waiting, guard(command="git commit -n", level="block"))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git commit", True),
        ("git checkout -b x && git commit", False),
        ("git switch -c x; git commit; git switch -", False),
        ("git switch x; git switch -; git commit", True),
        ("git checkout -- a.ts && git commit", True),
        ("git checkout a.ts && git commit", True),
        ("git checkout --detach && git commit", False),
        ("cd /main && git commit", False),
        ("git -C /main commit", False),
        ("git -C /main switch main && git -C /main/src commit", True),
        ("git -C /main switch x && git commit", True),
        ("git worktree add -b x trees/x && cd trees/x && git commit", False),
        ('cd "$(git rev-parse --show-toplevel)" && git commit', True),
        ("git push", True),
        ("git push -u origin HEAD", True),
        ("git push origin x", False),
        ("git push --tags", False),
        ("cd /main; git push origin HEAD:main", True),
        ("cd /main; git push origin x +y:refs/heads/main", True),
        ("cd /main; git push --all", True),
        ("git push origin main:x", False),
    ],
)
def test_the_branch_that_a_call_acts_on(line, expected):
    assert meets(line, command="git commit\ngit push", on_branch="main") == expected


def test_a_branch_that_cannot_be_told_is_said_to_be_unchecked():
    found = verdict(Action("/w", "cd $DIR; git commit"), command="git commit", on_branch="main")
    assert (found.stopping, "which branch" in found.unchecked) == ([], True)


def test_a_branch_goes_with_a_path():
    assert meets(tool="Edit", file="/w/src/a", path="src/", on_branch="ma*")
    assert not meets(tool="Edit", file="/main/src/a", path="src/", on_branch="main")
    assert not meets("git switch -c x && echo > src/a", path="src/", on_branch="main")


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("Edit", {"old_string": "it(", "new_string": "it.skip("}, True),
        ("Edit", {"old_string": "it.skip(", "new_string": "it("}, False),
        ("Edit", {"old_string": "it.skip(a", "new_string": "it.skip(b"}, False),
        ("MultiEdit", {"edits": [{"old_string": "a", "new_string": "it.skip("}]}, True),
        ("Write", {"content": "it.skip(new)"}, False),
        ("Write", {"content": "it.skip(old) it.skip(new)"}, True),
        ("Bash", {"command": "cat > b.ts <<E\nit.skip(\nE"}, True),
        ("Bash", {"command": "echo 'it.skip(' >> a.ts"}, True),
        ("Bash", {"command": "echo 'it.skip(' | tee b.ts"}, True),
        ("Bash", {"command": "sed -i 's/it(/it.skip(/' a.ts"}, True),
        ("Bash", {"command": "sed -i 's/it.skip(/it(/' a.ts"}, False),
        ("Bash", {"command": "grep -v 'it.skip(' a.ts > b.ts"}, False),
    ],
)
def test_content_is_what_an_edit_adds(tool, given, expected):
    action = action_of(tool, {"file_path": "a.ts"} | given, "/w")
    assert bool(verdict(action, path="*.ts", content="it.skip(").stopping) == expected


@pytest.mark.parametrize(
    ("changes", "expected"), [("-it(\n+it.skip(", True), (" it.skip(\n-it.skip(\n+x", False)]
)
def test_content_is_what_a_patch_adds(changes, expected):
    patch = (
        f"*** Begin Patch\n*** Add File: b.md\n+it.skip(\n*** Update File: a.ts\n@@\n{changes}\n"
    )
    action = codex.action_of("apply_patch", {"command": patch}, "/w")
    assert bool(verdict(action, path="*.ts", content="it.skip(").stopping) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git commit -m 'x\n\nCo-authored-by: A'", True),
        ("git commit -m \"$(cat <<'E'\nx\nCo-Authored-By: A\nE\n)\"", True),
        ("git commit -F - <<E\nCo-Authored-By: A\nE", True),
        ("git commit -m x && git log | grep Co-Authored-By", False),
    ],
)
def test_content_is_what_a_commands_arguments_hold(line, expected):
    assert meets(line, command="git commit", content="Co-Authored-By") == expected


def test_an_exception_is_for_one_command_or_file():
    stash = {"command": "git stash", "except": "git stash list"}
    assert not meets("git stash list", **stash)
    assert meets("git stash list && git stash", **stash)
    assert not meets("rtk pytest", command="pytest", **{"except": "rtk"})
    assert not meets("rm gen/keep", path="gen/", **{"except": "keep"})


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"command": "git stash list", "except": "git stash"}, "leaves nothing"),
        ({"command": "git commit", "finish": True}, "goes with a path"),
        ({"path": "a", "unless_changed": "b"}, "add finish"),
        ({"path": "a", "on_branch": "main, master"}, "one branch"),
        ({"path": "a", "finish": "maybe"}, "true or false"),
    ],
)
def test_conditions_that_do_not_go_together_are_refused(fields, cause):
    with pytest.raises(ValueError, match=cause):
        guard(**fields)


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
        ("git push --force", "git push -f", True),
        ("git push --force", "git push -uf origin main", True),
        ("git push --force", "git push origin +main", True),
        ("git push -f", "rtk git push --force", True),
        ("git push --force", "git push origin feature+1", False),
        ("git commit --no-verify", "git commit -n", True),
        ("git commit --no-verify", "git commit -uno", False),
        ("git push --no-verify", "git push -n", False),
        ("rm -rf", "rm -Rf x", True),
        ("rm -rf", "rm --recursive --force x", True),
        ("rm -rf", "git rm -rf x", False),
        ("pip install", "pip3 install x", True),
        ("pip install", "python3 -m pip install x", True),
        ("pip install", "uv pip install x", False),
        ("pip install", "python tool.py -m pip install", False),
        ("pytest", "uv run pytest", False),
        ("pytest", "uv run python -m pytest", False),
        ("pytest", "pip install pytest", False),
        ("pytest", "mkdir pytest", False),
        ("pytest", "sometool --runner pytest", False),
        ("npm install -g a b", "npm install -g a b", True),
        ("cp a.txt b", "cp a.txt b", True),
        ("open", "browser open localhost", False),
        ("rm -rf", "rtk rm -rf x", True),
        ("python", "python3 x.py", False),
        ("npm ci\nyarn add", "yarn add zod", True),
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
        ("generated/**", {"line": "sed -i 's/a/b/' src/a generated/b"}, True),
        ("generated/**", {"line": "sed -i '' -e 's/a/b/' generated/b"}, True),
        ("generated/**", {"line": "perl -pi -e 's/a/b/' generated/b"}, True),
        ("generated/**", {"line": "sed -n 1p generated/b"}, False),
        ("generated/**", {"line": "sed -i generated/d notes"}, False),
        ("generated/**", {"line": "cp a.ts generated"}, True),
        ("generated/**", {"line": "cp -t generated a.ts"}, True),
        ("generated/**", {"line": "cp generated/a.ts src/"}, False),
        ("generated/**", {"line": "mv generated/a.ts src/"}, True),
        ("generated/**", {"line": "rm generated/*.ts"}, True),
        ("generated/**", {"line": "git -C generated rm a.ts"}, True),
        ("generated/**", {"line": "git rm --cached generated/a.ts"}, False),
        ("src/gen/**", {"line": "rm -rf src"}, True),
        ("src/gen/**", {"line": "rm -rf src/other"}, False),
        ("*.lock", {"line": "cp /tmp/yarn.lock ."}, True),
        ("*.lock", {"line": "cp yarn.lock yarn.bak"}, False),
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
        ("npm install, npm ci", "", "as a list"),
        ("npm install,npm ci", "", "as a list"),
        ("npm install、npm ci", "", "as a list"),
        ("npm install or npm ci", "", "as a list"),
        ("NPM Install", "", "write npm"),
        ("npm Install", "", "write install"),
        ("", "src/**, tests/**", "as a list"),
        ("--force", "", "name of a program"),
        ("a " * 200, "", "over 200"),
        ("", "../x", "inside the project"),
        ("", "gen/[a", "not part of a pattern"),
        ("", "*a" * 30, "stars"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(command, path, cause):
    with pytest.raises(ValueError, match=cause):
        guard(command=command, path=path)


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
