"""`kill -9` of the real daemon at random moments. LEARNCTL_LONG=1 makes it 200 kills."""

import json
import random
import re
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from learnctl_protocol import wire
from tests.conftest import LONG
from tests.support.model import fact
from tests.support.sandbox import LEARNCTL, wait_for

KILLS = 200 if LONG else 16
CAP = KILLS // 8


def send(box, method, **params):
    """The result of a request, or None if it was refused. Raises if the daemon is gone."""
    envelope = {"protocol": wire.PROTOCOL, "release": wire.RELEASE, "method": method}
    envelope["params"] = {"scope": {"cwd": str(box.project)}, **params}
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as incoming:
        connection.connect(str(box.paths.socket))
        connection.sendall(wire.frame(json.dumps(envelope).encode()))
        while "progress" in (answer := json.loads(wire.read_frame(incoming.read))):
            pass
    return answer.get("result")


def listens(box):
    with suppress(OSError, EOFError):
        return send(box, "Ping")


def query(box, sql):
    with closing(sqlite3.connect(box.paths.database)) as db:
        return db.execute(sql).fetchall()


def processes(box):
    def of_this_home(folder):
        with suppress(OSError):
            return f"HOME={box.home}\0".encode() in (folder / "environ").read_bytes()

    return [folder.name for folder in Path("/proc").glob("[0-9]*") if of_this_home(folder)]


def redo(box):
    for each in send(box, "History", limit=10**6)["operations"]:
        if each["undone_by"] and not each["undoes"]:
            assert send(box, "Undo", id=each["undone_by"])


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_kill_loses_a_turn_repeats_a_result_orphans_a_process_or_passes_a_cap(box):
    chance, asked, rules = random.Random(None if LONG else 9), threading.Event(), []
    box.configure(passes={"scout": False}, reflect="off", limits={"daily_usd": 999})
    run_window = [0.8]
    capped = box.repository("capped")
    box.configure(projects={str(capped): {"limits": {"deep_runs_per_day": CAP}}})

    def find_rules(prompt):
        asked.set()
        return [fact(rule, rule) for rule in re.findall(r"USER: (Follow rule \d+ here)", prompt)]

    def reading():
        bulk = {"type": "progress", "data": "x" * 40_000}
        session = box.session(box.root)
        for number in range(250):
            session.user(f"bulk {number}").raw(json.dumps(bulk).encode() + b"\n")
        return lambda: send(box, "Status"), 0.4

    def running():
        """The window follows the machine's speed, so that kills land on both sides of a commit."""
        behind = len(rules) - len(list(box.paths.library.rglob("follow-*.md")))
        run_window[0] *= 2 if behind else 0.5
        if behind < 18:
            rules.extend([f"Follow rule {len(rules) + n} here" for n in range(3)])
            box.session().chat(*rules[-3:])
        return lambda: send(box, "RunNow", name="distill", force=True), run_window[0]

    def running_to_the_cap():
        def run():
            box.session(capped).chat("capped work", "more")
            (result,) = send(box, "RunNow", name="distill", scope={"cwd": str(capped)})["runs"]
            if result["outcome"] != "done":
                asked.set()

        return run, 0.02

    def undoing():
        return lambda: (send(box, "Undo"), redo(box)), 0.1

    box.model.answer("facts", find_rules)
    for number in range(KILLS):
        scene = [running, undoing, reading, running_to_the_cap][number % 4]
        action, window = scene()
        asked.clear()

        def work(action=action):
            with suppress(OSError, EOFError):
                while True:
                    action()

        with subprocess.Popen([LEARNCTL, "daemon"], env=box.env) as daemon:
            try:
                wait_for(lambda: listens(box))
                redo(box)
                (client := threading.Thread(target=work)).start()
                assert scene in (reading, undoing) or asked.wait(60)
                time.sleep(chance.uniform(0, window))
            finally:
                daemon.kill()
        client.join()
        wait_for(lambda: not processes(box))
        for path in box.paths.library.rglob("follow-*.md"):
            assert re.search(r"\n\nFollow rule \d+ here\n\Z", path.read_text())

    box.run("start")
    redo(box)
    while box.json("run-now", "distill", "--force")["runs"][0]["outcome"] == "done":
        pass
    lessons = box.json("lessons")["lessons"]
    assert sorted(each["text"] for each in lessons) == sorted(rules)
    assert query(box, "SELECT count(*) FROM evidence") == [(len(rules),)]
    reports = [
        line for (r,) in query(box, "SELECT report FROM operations") for line in json.loads(r)
    ]
    assert sorted(reports) == sorted(f"New lesson: {rule}" for rule in rules)
    assert query(box, "SELECT count(*) FROM steps WHERE text LIKE 'bulk%'") == [(KILLS // 4 * 250,)]
    assert list(box.paths.library.rglob("*.learnctl-tmp")) == []
    assert sum("capped work" in call.text for call in box.model.calls()) <= CAP
    assert len(box.model.calls()) <= query(box, "SELECT count(*) FROM calls")[0][0]
    assert not [entry for entry in box.log() if entry["level"] == "error"]
