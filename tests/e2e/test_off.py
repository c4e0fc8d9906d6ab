"""Off means off, and looking is not consent."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.sandbox import LEARNCTL, tree, wait_for, write
from tests.support.skills import write_skill

INSTALL = ("install", "--yes", "--no-service")


def holds(box, word):
    """Whether any byte of the store has it, once the daemon has stopped."""
    box.run("stop")
    found = any(word.encode() in data for data in tree(box.paths.data).values())
    box.paths.stopped.unlink()
    return found


def found(box, word):
    return [hit["text"] for hit in box.json("search", word, "--all")["hits"]]


def learned_command(box):
    project = box.json("remember", "Use pnpm.")["project"]
    write(box.paths.library / f"projects/{project}/commands/ship.md", "Ship it.")
    box.emit(box.session().payload("SessionStart"))
    link = box.project / ".claude/commands/ship.md"
    assert link.is_symlink()
    return link


@pytest.mark.parametrize("where", [(), ("--project", ".")])
def test_nothing_is_kept_while_it_is_disabled(box, where):
    link = learned_command(box)
    box.run("config", "set", "enabled", "false", *where)
    assert not link.is_symlink()
    waiting = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "feed zebra"}}
    box.session().chat("no, the zebra").bash("zebra", error="zebra").record("assistant", [waiting])
    assert box.json("run-now", "distill")["runs"][0]["reason"] == "disabled"
    assert (holds(box, "zebra"), box.model.requests) == (False, [])
    box.run("config", "unset", "enabled", *where)
    box.session().chat("a later zebra")
    assert found(box, "zebra") == ["a later zebra"]
    wait_for(link.is_symlink)


@pytest.mark.parametrize("running", [True, False])
def test_exclude_takes_the_turns_and_the_links_at_once(box, running):
    link = learned_command(box)
    for _ in range(2):
        box.session().chat("no, the zebra").bash("zebra", error="not found").bash("./zebra")
    box.session(box.repository("other")).chat("the okapi")
    assert found(box, "zebra")
    if not running:
        box.run("stop")
    box.run("exclude")
    assert not link.is_symlink()
    box.run("start")
    assert (found(box, "zebra"), found(box, "okapi")) == ([], ["the okapi"])
    assert not holds(box, "zebra")
    assert "Use pnpm." in box.run("lessons").stdout


async def test_an_excluded_subfolder_loses_its_own_turns_alone(h):
    (private := h.project / "private").mkdir()
    session = h.session().chat("outside")
    session.cwd = private
    session.chat("inside")
    await h.read()
    h.configure(exclude=[str(private)])
    session.cwd = h.project
    session.chat("outside again")
    await h.run_pass("distill")
    assert "inside" not in h.model.calls("facts")[0].text.partition("<transcript>")[2][:200]
    assert [step.text for step in h.steps() if step.spoken] == ["outside", "outside again"]


async def test_a_run_under_way_sends_no_more_once_its_project_is_excluded(h):
    h.session().chat("one", "two").bash("make", error="no").chat("no, that is wrong")
    h.model.answer("facts", lambda prompt: h.configure(exclude=[str(h.project)]) or [])
    await h.run_pass("distill")
    assert len(h.model.requests) == 1


def test_changes_of_the_config_at_one_time_are_all_kept(box):
    folders = [box.root / f"folder-{n}" for n in range(8)]
    started = []
    for folder in folders:
        folder.mkdir()
        command = [LEARNCTL, "exclude", folder]
        started.append(subprocess.Popen(command, env=box.env, stdout=subprocess.DEVNULL))
    assert [each.wait() for each in started] == [0] * 8
    assert sorted(box.json("config", "get", "exclude")["value"]) == list(map(str, folders))


@pytest.mark.parametrize("release", ["this", "0.1.0"])
def test_what_happens_between_uninstall_and_install_is_never_read(box, release):
    box.run(*INSTALL)
    box.session().chat("zebra before")
    box.run("uninstall", "--yes")
    if release == "0.1.0":
        box.paths.consent.unlink()
    box.session().chat("zebra between")
    box.run(*INSTALL)
    box.session().chat("zebra after")
    assert sorted(found(box, "zebra")) == ["zebra after", "zebra before"]


def test_looking_reads_no_transcript_and_leaves_no_daemon(box):
    box.session().chat("the zebra")
    box.run("uninstall", "--yes", "--purge")
    assert "reads no transcripts" in box.run("doctor", code=1).stdout
    assert not box.paths.database.exists()
    box.run("lessons")
    box.emit(box.session().chat("another zebra").payload("Stop"))
    assert found(box, "zebra") == []
    assert "No transcripts are read." in box.run("status").stdout
    wait_for(lambda: not box.daemon_is_running())
    assert not holds(box, "zebra")


@pytest.mark.parametrize("command", [("start",), ("run-now",), INSTALL])
def test_each_of_these_is_consent(box, command):
    box.paths.consent.unlink()
    box.session().chat("the zebra")
    assert found(box, "zebra") == []
    box.run(*command)
    wait_for(lambda: box.json("status")["transcripts"]["sessions"])


def test_after_uninstall_what_was_learned_can_be_seen_and_no_link_comes_back(box):
    write_skill(box.paths.library / "global/skills/mine")
    write(box.paths.library / "global/instincts/rebase.md", "Rebase.")
    box.run(*INSTALL)
    links = [learned_command(box), box.claude / "skills/mine"]
    assert all(link.is_symlink() for link in links)
    box.run("uninstall", "--yes")
    assert "Use pnpm." in box.run("lessons").stdout
    assert "Rebase." in box.run("export").stdout
    box.run("skills", "check")
    assert box.emit(box.session().payload("SessionStart")) == {}
    assert not any(link.is_symlink() for link in links)
    box.run(*INSTALL)
    wait_for(lambda: all(link.is_symlink() for link in links))


def test_a_session_is_told_why_the_daemon_cannot_start(box):
    box.configure(preset="gentel")
    said = box.emit(box.session().payload("SessionStart"))["systemMessage"]
    assert said.startswith(f'learnctl cannot start: {box.paths.config}: preset is "gentel"')
    assert box.emit(box.session().payload("UserPromptSubmit", prompt="hello")) == {}
    box.configure(preset="gentle")
    assert box.emit(box.session().payload("SessionStart")) == {}


def test_a_projects_folder_that_is_a_link_is_read_and_watched(box):
    box.run("start")
    first = box.session().chat("one")
    first.path.parent.rename(box.root / "elsewhere")
    (box.root / "elsewhere/loop").symlink_to(box.transcripts)
    first.path.parent.symlink_to(box.root / "elsewhere")
    assert found(box, "one") == ["one"]
    box.session().chat("two")
    count = "SELECT count(*) FROM sessions"
    with closing(sqlite3.connect(box.paths.database)) as db:
        wait_for(lambda: db.execute(count).fetchone() == (2,))


def test_an_exclusion_follows_a_known_repository_and_doctor_names_one_that_leads_nowhere(box):
    box.run("remember", "Use pnpm.")
    box.run("exclude")
    old, box.project = box.project, box.project.rename(box.root / "renamed")
    box.session().chat("the zebra")
    assert found(box, "zebra") == []
    assert [each["name"] for each in box.json("projects")["projects"]] == ["renamed", "global"]
    assert f"exclude names {old}, which is not there." in box.run("doctor", code=None).stdout
    box.run("exclude", "--remove")
    box.session().chat("a later zebra")
    assert found(box, "zebra") == ["a later zebra"]
