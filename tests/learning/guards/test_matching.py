"""Which calls a command or a path matches."""

import pytest

from learnctl_learning.shell.commands import layers
from learnctl_learning.steps.actions import Action
from tests.support.guards import meets, verdict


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
