"""On macOS the library is under `Application Support`, and a skill's commands quote nothing."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.support.sandbox import write
from tests.support.skills import append, original_of, told


@pytest.mark.parametrize("origin", ["personal", "plugin"])
@pytest.mark.parametrize("layout", ["macOS", "LEARNCTL_HOME"])
def test_a_forks_commands_run_its_own_scripts(box, claude, origin, layout):
    spaced = box.home / "Library/Application Support"
    if layout == "macOS":
        box.env |= {"LEARNCTL_HOME": "", "XDG_DATA_HOME": str(spaced)}
    else:
        box.env["LEARNCTL_HOME"] = str(spaced / "l")
    name, original = original_of(claude, origin)
    write(original / "run.sh", "echo original")
    append(original / "SKILL.md", f"\nRun `sh {original}/run.sh`.\n")
    box.run("install", "--yes", "--no-service")
    try:
        fork = Path(box.json("skills", "fork", name)["path"])
        write(fork / "run.sh", "echo fork")
        named = re.search("`(sh .*)`", (fork / "SKILL.md").read_text())[1]
        append(fork / "SKILL.md", f"\nThen `: new; sh ${{CLAUDE_SKILL_DIR}}/run.sh; {named}`.\n")
        for text in told(claude, name):
            command = re.search("`(: new; .*)`", text)[1]
            assert subprocess.check_output(command, shell=True, text=True) == "fork\nfork\n"
    finally:
        box.run("uninstall", "--yes", "--purge")
    assert [path for path in box.home.rglob("*") if path.is_symlink()] == []
