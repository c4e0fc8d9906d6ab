"""`kill -9` inside guards, sharing, imports and the upgrade. LEARNCTL_LONG=1 makes it 700 kills."""

import random
import shutil
import subprocess
import threading
import time
from contextlib import suppress

import pytest

from tests.conftest import LONG
from tests.e2e.test_crashes import listens, query, send
from tests.releases.keep import RELEASES
from tests.support.sandbox import LEARNCTL, wait_for

KILLS = 500 if LONG else 8
UPGRADES = 100 if LONG else 3
IMPORTED = 20


def test_an_operation_is_whole_or_absent(box):
    chance, count = random.Random(None if LONG else 4), iter(range(10**6))

    def operate():
        number = next(count)
        entries = [
            {"source": "x", "header": {"id": f"i{number}-{n}"}, "body": f"Mind dial {number}-{n}."}
            for n in range(IMPORTED)
        ]
        imported = send(box, "Import", entries=entries, dry_run=False)
        send(box, "Undo", id=imported["operation"])
        guard = send(box, "AddGuard", command=f"tool{number}", message="No.")
        shared = send(box, "Share", ids=[guard["id"]])
        send(box, "Undo", id=shared["operation"])
        send(box, "RemoveGuard", id=guard["id"])
        send(box, "Remember", text=f"Use {'a1, not b1' if number % 2 else 'b1, not a1'}.")

    def work():
        with suppress(OSError, EOFError, TypeError):
            while True:
                operate()

    def left(start):
        sql = "SELECT count(*) FROM operations WHERE undone_by IS NULL AND summary LIKE '{}%'"
        return query(box, sql.format(start))[0][0]

    for number in range(KILLS + 1):
        with subprocess.Popen([LEARNCTL, "daemon"], env=box.env) as daemon:
            try:
                wait_for(lambda: listens(box))
                files = box.paths.library.glob("projects/*/*/*.md")
                folders = [path.parent.name for path in files]
                assert folders.count("instincts") == IMPORTED * left("Imported")
                assert folders.count("guards") == left("Guard") - left("Remove")
                assert folders.count("facts") == bool(left("Remember"))
                shared = list(box.project.glob(".learnctl/*"))
                assert len(shared) == folders.count("team") == left("Share")
                for (operation,) in query(box, _UNDOABLE):
                    assert send(box, "Undo", id=operation)
                if number == KILLS:
                    operate()
                    break
                (client := threading.Thread(target=work)).start()
                time.sleep(chance.uniform(0, 0.4))
            finally:
                daemon.kill()
        client.join()
    assert not [entry for entry in box.log() if entry["level"] == "error"]


_UNDOABLE = (
    "SELECT id FROM operations WHERE undone_by IS NULL"
    " AND (summary LIKE 'Imported%' OR summary LIKE 'Share%')"
)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_an_upgrade_that_is_cut_short_ends_as_one_that_was_not(box, release):
    chance = random.Random(None if LONG else 4)
    tables = ("operations", "snapshots", "proposals", "evidence", "steps", "failures", "lessons")

    def upgraded(after=None):
        shutil.rmtree(box.paths.library, ignore_errors=True)
        for path in box.paths.data.glob("learnctl.db*"):
            path.unlink()
        shutil.copytree(RELEASES / release / "store", box.paths.data, dirs_exist_ok=True)
        for cut in [after] * (after is not None) + [None]:
            with subprocess.Popen([LEARNCTL, "daemon"], env=box.env) as daemon:
                began = time.monotonic()
                try:
                    if cut is None:
                        wait_for(lambda: listens(box))
                        send(box, "Lessons")
                    else:
                        log = box.paths.database.with_suffix(".db-wal")
                        while not log.exists() and daemon.poll() is None:
                            time.sleep(0.001)
                        time.sleep(cut)
                finally:
                    daemon.kill()
        counts = [query(box, f"SELECT count(*) FROM {table}") for table in tables]
        return counts, time.monotonic() - began

    whole, seconds = upgraded()
    for _ in range(UPGRADES):
        assert upgraded(chance.uniform(0, seconds / 8))[0] == whole
