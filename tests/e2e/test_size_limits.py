"""Input far past each stated limit is refused by processes that could not even hold it."""

import os
import resource
import socket
import sys

import pytest

from learnctl_protocol import wire
from tests.support.packaging import run
from tests.support.sandbox import LEARNCTL, write
from tests.support.skills import write_skill

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")

CAP = 400 * 2**20
HUGE = 2 * CAP


def huge(path, start=""):
    """A sparse file, which takes no room on the disk."""
    os.truncate(write(path, start), HUGE)
    return path


def capped(box, *arguments, code):
    return run(box, "prlimit", f"--data={CAP}", LEARNCTL, *arguments, code=code)


@pytest.fixture
def daemon(box):
    """It is the same process afterwards, and has logged no crash."""
    pid = box.json("start")["pid"]
    resource.prlimit(pid, resource.RLIMIT_DATA, (CAP, CAP))
    yield
    assert box.json("status")["pid"] == pid
    assert [entry for entry in box.log() if "exception" in entry] == []


def test_a_frame(box, daemon):
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as incoming:
        connection.connect(str(box.paths.socket))
        connection.sendall(HUGE.to_bytes(4, "big"))
        assert b"over the limit" in wire.read_frame(incoming.read)


def test_a_hooks_payload(box, daemon):
    line = f'exec prlimit --data={CAP} "$0" emit < "$1"'
    assert run(box, "sh", "-c", line, LEARNCTL, huge(box.root / "payload")) == ""


def test_a_transcripts_line(box, daemon):
    session = box.session().chat("before")
    os.truncate(session.path, HUGE)
    session.raw(b"\n").chat("after")
    box.run("run-now", "distill")
    assert box.json("status")["transcripts"]["oversized_lines"] == 1
    assert "2 messages from you" in capped(box, "scan", code=0)


def test_a_lesson_and_a_draft(box, daemon):
    huge(box.paths.library / "global/facts/long.md")
    huge(box.project / ".learnings/long.md")
    box.run("lessons")
    box.run("review", "list")
    status = box.run("status").stdout
    assert "256 KiB" in status
    assert "64 KiB" in status


@pytest.mark.parametrize("name", ["SKILL.md", "data.bin"])
def test_a_skill(box, daemon, name):
    huge(write_skill(box.claude / "skills/ship") / name, "---\ndescription: Ships.\n---\n")
    assert "ship" in box.run("skills", "list").stdout
    assert "MiB" in capped(box, "skills", "fork", "ship", code=1)


def test_an_instruction_file(box, daemon):
    box.configure(passes={"tidy": True})
    huge(box.project / "CLAUDE.md")
    box.session().chat("install it", "no, always use pnpm here, not npm")
    assert "CLAUDE.md" in box.run("run-now", "tidy").stdout
    box.run("run-now", "propose", code=None)


def test_an_import(box, daemon):
    assert "1 MiB" in capped(box, "import", huge(box.root / "team.yaml"), "--force", code=1)


def test_a_config(box):
    huge(box.paths.config)
    assert "1 MiB" in capped(box, "config", "show", code=1)
