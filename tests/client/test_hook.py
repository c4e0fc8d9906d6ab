"""The hook fails open: exit 0, within its deadline, printing only the daemon's answer."""

import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import learnctl_client
from learnctl_client import address, hook
from learnctl_protocol import wire
from learnctl_protocol.paths import Paths
from tests.support.sandbox import LEARNCTL, wait_for, write


def emit(box, *args, stdin=b"", **env):
    command = [LEARNCTL, "emit", *args]
    done = subprocess.run(command, input=stdin, env=box.env | env, capture_output=True, timeout=30)
    return done.returncode, done.stdout, done.stderr


def stand_in(box, reply):
    """A daemon of the test's own that answers once, wrongly or not at all."""
    box.paths.run.mkdir(parents=True)
    server = socket.create_server(str(box.paths.socket), family=socket.AF_UNIX)

    def answer():
        with server.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(reply)

    if reply is not None:
        threading.Thread(target=answer, daemon=True).start()
    return server


@pytest.mark.parametrize("args", [[], ["--nonsense", "x"], ["--home"], ["--home", "/proc/none"]])
@pytest.mark.parametrize("stdin", [b"", b"\xff\xfe", b"{}", b"[" * 2**25], ids=len)
def test_any_arguments_and_input_exit_0_in_silence(box, args, stdin):
    write(box.paths.stopped, "")
    assert emit(box, *args, stdin=stdin) == (0, b"", b"")


@pytest.mark.parametrize("reply", [None, b"", b"\0\0\0\x09cut", wire.frame(b"noise"), b"\xff" * 99])
def test_a_hung_or_broken_daemon_gives_silence(box, reply):
    with stand_in(box, reply):
        assert emit(box, stdin=box.session().payload("Stop").encode()) == (0, b"", b"")


def test_input_that_never_ends_meets_the_deadline(box):
    with subprocess.Popen([LEARNCTL, "emit"], stdin=subprocess.PIPE, env=box.env) as process:
        assert process.wait(timeout=30) == 0


def test_a_broken_installation_exits_0(box):
    write(box.root / "broken/learnctl_client.py", "raise SystemExit(2)")
    assert emit(box, stdin=b"{}", PYTHONPATH=str(box.root / "broken")) == (0, b"", b"")


def test_the_hook_imports_next_to_nothing(box):
    def imported(*args):
        command = [sys.executable, "-X", "importtime", *args]
        done = subprocess.run(command, input=b"{}", env=box.env, capture_output=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}

    with stand_in(box, wire.frame(b"")):
        extra = imported(LEARNCTL, "emit") - imported("-c", "pass")
    assert extra == {
        "learnctl_client",
        "learnctl_client.hook",
        "learnctl_client.address",
        "_socket",
    }


@pytest.mark.parametrize("home", [None, "~/学習 100%", "relative", "/tmp/" + "long" * 40])
def test_the_hook_and_the_protocol_agree_whatever_the_environment(monkeypatch, root, home):
    monkeypatch.setenv("HOME", str(root))
    monkeypatch.setenv("LEARNCTL_HOME", home or "")
    expected = address.socket_path(address.state_folder())
    for name in ("XDG_RUNTIME_DIR", "XDG_STATE_HOME", "TMPDIR"):
        monkeypatch.setenv(name, str(root / name))
    assert str(Paths.locate().socket) == expected
    assert len(os.fsencode(expected)) <= 100
    assert (learnctl_client.__version__, hook.FRAME_LIMIT) == (wire.RELEASE, wire.FRAME_LIMIT)


@pytest.mark.parametrize(
    ("env", "briefed"),
    [
        ({"LEARNCTL_SKIP": "1"}, 0),
        ({"ECC_SKIP_OBSERVE": "1"}, 1),
        ({"ECC_HOOK_PROFILE": "minimal"}, 1),
    ],
)
def test_a_skipped_session_is_not_read_and_only_our_switch_stops_delivery(box, env, briefed):
    write(box.paths.library / "global/facts/tone.md", "Answer briefly.")
    box.run("lessons")
    session = box.session()
    assert len(box.emit(session.payload("SessionStart"), env=env)) == briefed
    session.chat("one", "two")
    assert box.json("run-now", "distill")["runs"][0]["reason"] == "nothing_new"


def test_a_session_id_cannot_name_a_path(box):
    payload = b'{"session_id": "../../escaped"}'
    assert emit(box, stdin=payload, LEARNCTL_SKIP="1") == (0, b"", b"")
    assert list(box.root.rglob("escaped")) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_hook_starts_the_daemon_with_a_scrubbed_environment_unless_it_was_stopped(box):
    payload = box.session().payload("Stop")
    box.emit(payload, env={"CLAUDE_CODE_MESSAGING_TOKEN": "private", "AWS_SECRET": "private"})
    wait_for(box.paths.socket.exists)
    assert b"private" not in Path(f"/proc/{box.json('status')['pid']}/environ").read_bytes()
    box.run("stop")
    box.emit(box.session().payload("SessionStart"))
    assert box.json("status", code=3)["running"] is False
