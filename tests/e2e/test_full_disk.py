"""On a disk that is really full: a small one, which only the test's own processes see."""

import json
import shlex
import shutil
import subprocess

import pytest

from tests.support.sandbox import LEARNCTL, write

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bwrap")
FILL = 'cat /dev/zero > "$LEARNCTL_HOME/filler" 2> /dev/null'


def answers(box, *steps):
    """What each hook printed. A step is a shell command, or a hook's event and prompt."""
    session, disk, lines = box.session(), box.root / "small", []
    disk.mkdir()
    for number, step in enumerate(steps):
        if isinstance(step, tuple):
            payload = write(box.root / f"{number}.json", session.payload(step[0], prompt=step[1]))
            lines.append(f'printf "%s\\n" "$(learnctl emit < {shlex.quote(str(payload))})"')
        else:
            lines.append(f"({step}) > /dev/null")
    small = ["--size", str(8 * 2**20), "--tmpfs", disk]
    env = box.env | {"LEARNCTL_HOME": f"{disk}/l", "PATH": f"{LEARNCTL.parent}:{box.env['PATH']}"}
    done = subprocess.run(
        [
            "bwrap",
            "--dev-bind",
            "/",
            "/",
            "--unshare-pid",
            "--as-pid-1",
            *small,
            "sh",
            "-c",
            "\n".join(lines),
        ],
        env=env,
        cwd=box.project,
        capture_output=True,
        text=True,
        timeout=120,
    )
    return [json.loads(line or "{}") for line in done.stdout.splitlines()]


def test_a_daemon_that_cannot_start_is_told_of_at_the_start_and_on_remember(box):
    start, plain, asked, later = answers(
        box,
        'learnctl start && learnctl remember "Use heron" && learnctl stop',
        'rm "$LEARNCTL_HOME"/run/stopped',
        FILL,
        ("SessionStart", ""),
        ("UserPromptSubmit", "fix the tests"),
        ("UserPromptSubmit", "remember: deploy on Fridays only"),
        'rm "$LEARNCTL_HOME/filler"; sleep 1',
        ("SessionStart", ""),
    )
    assert "No space left on device" in start["systemMessage"]
    assert plain == {}
    assert asked["systemMessage"].startswith("Not remembered yet")
    assert "heron" in str(later)


def test_a_running_daemon_still_briefs_and_says_what_it_could_not_save(box):
    start, asked = answers(
        box,
        'learnctl start && learnctl remember "Use heron"',
        FILL,
        ("SessionStart", ""),
        ("UserPromptSubmit", "remember: deploy on Fridays only"),
    )
    assert "heron" in str(start)
    assert "not remembered" in asked["systemMessage"]
