"""A database that is corrupt, or from a newer version."""

import sqlite3

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.history import Undo
from learnctl_protocol.messages.lessons import Lessons
from learnctl_protocol.messages.status import Status
from tests.support.model import fact
from tests.support.review import approve, suggest
from tests.support.sandbox import wait_for


async def learn(h, text):
    h.model.answer("facts", [fact(text, text)])
    h.session().chat("hello", text)
    await h.run_pass("distill")


async def test_a_newer_database_is_refused_and_left_untouched(h):
    h.db.run("PRAGMA user_version = 99")
    h.close()
    before = h.paths.database.read_bytes()
    with pytest.raises(Refusal, match="newer learnctl"):
        h.restart()
    assert h.paths.database.read_bytes() == before


@pytest.mark.parametrize("table", [None, "steps"])
async def test_a_corrupt_database_is_kept_and_rebuilt_from_the_files(h, table):
    await learn(h, "Use pnpm here.")
    await learn(h, "Deploy on Fridays.")
    await h.ask(Undo(h.scope()))
    page = h.db.value("SELECT rootpage FROM sqlite_schema WHERE name = ?", table) or 1
    spent = (await h.ask(Status(h.scope()))).spend
    h.close()
    with h.paths.database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    broken = h.paths.database.read_bytes()
    h.restart()
    status = await h.ask(Status(h.scope()))
    assert [problem.message for problem in status.problems] == [
        "The database was corrupt, and has been rebuilt."
    ]
    assert broken in [path.read_bytes() for path in h.paths.data.glob("*.corrupt-*")]
    assert table is None or status.spend == spent
    assert (await h.run_pass("distill")).outcome == "done"  # and finds the undone fact again
    assert [each.text for each in (await h.ask(Lessons(h.scope()))).lessons] == ["Use pnpm here."]
    assert "Use pnpm here." in await h.briefing()


@pytest.mark.parametrize("damage", [None, "steps", "snapshots", "proposals", "deleted"])
async def test_the_history_and_the_queue_outlive_the_database(h, damage):
    await learn(h, "Use pnpm here.")
    suggest(h, "one", notes := h.project / "CLAUDE.md")
    if damage != "steps":  # where they can be read, no spare copy is needed
        await h.chores()
    page = h.db.value("SELECT rootpage FROM sqlite_schema WHERE name = ?", damage) or 1
    h.close()
    with h.paths.database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    if damage == "deleted":
        h.paths.database.unlink()
    h.restart()
    await h.undo()
    assert await h.briefing() == ""
    await approve(h)
    assert notes.read_text() == "one\n"


def test_a_database_that_is_deleted_right_after_a_stop_loses_no_history(box):
    box.run("remember", "Use pnpm.")
    box.run("stop")
    box.paths.database.unlink()
    box.run("start")
    box.run("undo")
    assert box.json("lessons")["lessons"] == []


def test_a_database_that_is_deleted_under_the_daemon_is_written_out_again(box):
    box.run("start")
    box.run("remember", "Use pnpm.")
    for path in box.paths.data.glob(f"{box.paths.database.name}*"):
        path.unlink()
    box.run("remember", "Use uv.", code=None)
    wait_for(lambda: "database.lost" in [entry["event"] for entry in box.log()])
    wait_for(lambda: not box.daemon_is_running())
    lessons = box.json("lessons")["lessons"]
    assert len(box.json("history")["operations"]) == len(lessons) > 0


async def test_corruption_that_shows_while_running_restarts_the_daemon(h):
    h.may_crash = True
    error = sqlite3.DatabaseError("database disk image is malformed")
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    assert h.meet(error) not in (None, 0)


@pytest.mark.parametrize("room", range(12))
async def test_a_disk_that_fills_at_any_point_loses_no_turn_or_signal(h, room):
    h.session().chat(*(f"no, that is wrong {n} " + "word " * 60 for n in range(100)))
    h.db.run(f"PRAGMA max_page_count = {h.db.value('PRAGMA page_count') + room}")
    with pytest.raises(sqlite3.OperationalError, match="full"):
        await h.read()
    h.db.run("PRAGMA max_page_count = 1000000")
    await h.read()
    assert h.db.value("SELECT count(*) FROM steps") == 200
    assert h.db.value("SELECT count(*) FROM signals WHERE kind = 'correction'") == 99
