"""`kill -9` of the real daemon in the middle of a fork, a merge, an adoption and an undo.

LEARNCTL_LONG=1 makes it 25 kills inside each, with a new seed.
"""

import os
import random
import shutil
import subprocess
import threading
import time
from contextlib import suppress

import pytest

from learnctl_state.files import read_state
from tests.conftest import LONG
from tests.e2e.test_crashes import listens, query, send
from tests.support.sandbox import LEARNCTL, wait_for, write
from tests.support.skills import append, install_plugin, write_skill

KILLS = 25 if LONG else 1
FILES = 20


class Daemon:
    def __init__(self, box):
        self.box = box
        self.start()

    def start(self):
        self.process = subprocess.Popen([LEARNCTL, "daemon"], env=self.box.env)
        wait_for(lambda: listens(self.box))

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def daemon(box):
    running = Daemon(box)
    yield running
    running.kill()


def on_disk(box):
    """Every file and link that skills involve, with its mode."""
    tops = (box.paths.library, box.claude / "skills", box.claude / "plugins")
    paths = (path for top in tops for path in top.rglob("*"))
    return {path: state for path in paths if (state := read_state(path))}


def settled(box):
    assert send(box, "CheckSkills")["quarantined"] == []
    return on_disk(box)


def undo_last(box):
    ((last,),) = query(box, "SELECT max(id) FROM operations")
    return send(box, "Undo", id=last)


def interrupt(daemon, action, chance, before, after):
    """Kill it when the action has got to a random file. Says whether that was inside it."""
    box = daemon.box
    changing = sorted(path for path in {*before, *after} if before.get(path) != after.get(path))
    trigger = chance.choice(changing)

    def work():
        with suppress(OSError, EOFError):
            action()

    (client := threading.Thread(target=work)).start()
    with suppress(FileNotFoundError):
        while client.is_alive() and read_state(trigger) == before.get(trigger):
            time.sleep(0)
    daemon.kill()
    client.join()
    for path, state in on_disk(box).items():
        assert path.name.endswith(".learnctl-tmp") or state in (before.get(path), after.get(path))
    inside = bool(query(box, "SELECT 1 FROM operations WHERE NOT applied"))
    daemon.start()
    return inside


def survives(daemon, action, chance):
    """Leaves the action done."""
    box = daemon.box
    before = settled(box)
    assert action()
    after = settled(box)
    assert after != before
    kills = 0
    for _ in range(KILLS * 30):
        assert undo_last(box)
        assert settled(box) == before
        history = query(box, "SELECT id FROM operations")
        kills += interrupt(daemon, action, chance, before, after)
        done = query(box, "SELECT id FROM operations") != history
        assert settled(box) == (after if done else before)
        assert done or action()
        assert settled(box) == after
        if kills == KILLS:
            return
    pytest.fail("The kills never landed inside the operation.")


def write_version(folder, version):
    shutil.rmtree(folder, ignore_errors=True)
    write_skill(folder, f"version {version}")
    for number in range(version, FILES + version):
        script = write(folder / f"part{number % 3}/{number}.sh", f"echo {number} {version}\n")
        script.chmod(0o755 if number % 2 else 0o600)
    (folder / "outside").symlink_to(os.devnull)


@pytest.mark.parametrize("origin", ["personal", "plugin"])
def test_a_kill_leaves_each_change_to_a_skill_wholly_made_or_not_at_all(box, daemon, origin):
    chance = random.Random(None if LONG else 6)
    box.run("pause")  # so that the merge is the test's, and not the watcher's
    home = install_plugin(box.claude) if origin == "plugin" else box.claude
    original, name = home / "skills/ship", "acme:ship" if origin == "plugin" else "ship"
    copy = box.paths.library / "global/skills" / name
    write_version(original, 1)
    survives(daemon, lambda: send(box, "ForkSkill", name=name), chance)

    append(copy / "SKILL.md", "\nADDED\n")
    write_version(original, 2)
    survives(daemon, lambda: send(box, "SyncSkills", name=name), chance)

    for script in copy.glob("*/*.sh"):
        append(script, "echo ours\n")
    away = "ArchiveSkill" if origin == "plugin" else "AdoptSkill"
    survives(daemon, lambda: send(box, away, name=name), chance)
    assert ("ADDED" in (original / "SKILL.md").read_text()) == (origin == "personal")

    survives(daemon, lambda: undo_last(box), chance)
    assert (copy / "SKILL.md").read_text() == (original / "SKILL.md").read_text() + "\nADDED\n"
    assert (box.claude / "skills/acme:ship").is_symlink() == (origin == "plugin")
    assert not [entry for entry in box.log() if entry["level"] == "error"]
