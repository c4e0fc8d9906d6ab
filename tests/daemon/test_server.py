"""The real daemon on its socket."""

import json
import os
import signal
import socket
import sqlite3
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from learnctl_protocol import wire
from tests.support.sandbox import LEARNCTL, wait_for, write


def connect(box):
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(30)
    connection.connect(str(box.paths.socket))
    return connection


def exchange(box, data):
    with connect(box) as connection, connection.makefile("rb") as incoming:
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        return json.loads(wire.read_frame(incoming.read))


def envelope(**fields):
    defaults = {"protocol": wire.PROTOCOL, "release": wire.RELEASE, "method": "Ping"}
    return wire.frame(json.dumps(defaults | fields).encode())


def test_the_socket_and_the_data_are_private(box):
    box.run("start")
    folders = (box.paths.socket.parent, box.paths.data, box.paths.library, box.paths.logs)
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in folders} == {0o700}


@pytest.mark.skipif(os.getuid() != 0, reason="needs to act as another user")
def test_another_user_is_refused_even_if_the_folders_are_opened(box):
    box.run("start")
    for path in (box.root, box.paths.data, box.paths.run, box.paths.socket):
        path.chmod(0o777)
    if (child := os.fork()) == 0:
        try:
            os.setuid(54321)
            exchange(box, envelope())
            os._exit(0)
        finally:
            os._exit(7)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    assert [e["uid"] for e in box.log() if e["event"] == "connection.refused"] == [54321]


def test_malformed_frames_are_refused_and_counted_and_the_daemon_goes_on(box):
    pid = box.json("start")["pid"]
    bad = [b"\xff\xff\xff\xff", b"\0\0", wire.frame(b"{"), wire.frame(b"[" * 99_999)]
    bad += [envelope(method="Status", params={"scope": 1})]
    for data in [*bad, envelope(method="Nothing"), envelope(protocol=99)]:
        assert exchange(box, data)["refused"]["message"]
    assert "over the limit" in exchange(box, bad[0])["refused"]["message"]
    status = box.json("status")
    assert (status["pid"], status["errors"]) == (pid, {"frame.malformed": len(bad) + 1})


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.binary() | st.binary().map(wire.frame))
def test_no_bytes_crash_the_server(box, data):
    if not box.paths.socket.exists():
        box.run("start")
    assert "malformed" in exchange(box, data)["refused"]["message"]


def test_a_client_that_never_finishes_blocks_nobody_and_is_dropped(box):
    box.run("start")
    with connect(box) as stuck:
        stuck.sendall(b"\0\0\0\x10half")
        assert exchange(box, envelope())["result"]["pid"]
        assert b"malformed" in stuck.recv(999)


def test_fifty_hooks_at_once_start_one_daemon_and_are_all_answered(box):
    write(box.paths.library / "global/facts/tone.md", "Answer briefly.")
    payloads = [box.session().payload("SessionStart") for _ in range(50)]
    with ThreadPoolExecutor(50) as pool:
        list(pool.map(box.emit, payloads))
        box.run("lessons")
        answers = list(pool.map(box.emit, payloads))
    assert all("Answer briefly." in str(answer) for answer in answers)
    assert [entry["event"] for entry in box.log()].count("daemon.started") == 1


def test_one_daemon_per_home_a_stale_socket_and_a_clean_stop(box):
    os.kill(box.json("start")["pid"], signal.SIGKILL)
    wait_for(lambda: not box.daemon_is_running())
    assert box.paths.socket.exists()
    box.run("status", code=3)
    with subprocess.Popen([LEARNCTL, "daemon"], env=box.env) as daemon:
        wait_for(box.daemon_is_running)
        assert box.json("status")["pid"] == daemon.pid
        assert "already running" in box.run("daemon", code=1).stderr
        daemon.terminate()
    assert daemon.returncode == 0
    assert not box.paths.socket.exists()
    assert box.log()[-1]["event"] == "daemon.stopped"


def test_a_broken_config_stops_a_start_with_the_reason(box):
    write(box.paths.config, 'preset = "warp"')
    assert f'{box.paths.config}: preset is "warp"; allowed' in box.run("start", code=1).stderr


def test_the_watcher_reads_with_no_hook_even_from_a_folder_that_comes_later(box):
    def steps():
        return sqlite3.connect(box.paths.database).execute("SELECT count(*) FROM steps").fetchone()

    box.transcripts.rmdir()
    box.run("start")
    session = box.session().chat("one")
    wait_for(lambda: steps() == (2,))
    session.chat("two")
    box.session(box.root).chat("three")
    wait_for(lambda: steps() == (6,))
    write(box.paths.library / "global/facts/tone.md", "Answer briefly.")
    wait_for(lambda: "Answer briefly." in str(box.emit(session.payload("SessionStart"))))


def test_an_answer_may_be_longer_than_any_request(box):
    text = "word " * 180_000
    box.run("start")
    box.run("stop")
    with closing(sqlite3.connect(box.paths.database)) as db, db:
        db.executemany(
            "INSERT INTO operations (at, actor, project, summary, report, fingerprints, folders,"
            " applied) VALUES (0, 'user', 'global', ?, '[]', '[]', '[]', 1)",
            [(text,)] * 20,
        )
    box.run("start")
    assert len(box.run("history", "--json").stdout) > wire.FRAME_LIMIT
