"""What leaves the store when a folder is excluded, a profile removed, or the rules improve."""

import json
import sqlite3
from contextlib import closing

from msgspec.structs import replace

from learnctl_learning import redaction
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.status import Ping
from learnctl_state.files import write_state
from learnctl_state.forgetting import clearing
from learnctl_state.hosts import profiles
from learnctl_state.hosts.claude_code import filters
from tests.daemon.hosts.test_sharing import use
from tests.support.sandbox import ROOT, tree, write
from tests.support.transcripts import Session

SECRET = "3f786850e387550fdab836ed7e6dc881"


def holding(h, words):
    return [str(name) for name, data in tree(h.paths.data).items() if words.encode() in data]


async def test_secrets_that_older_rules_missed_leave_every_file(h, monkeypatch):
    command = f"gh secret set DEPLOY --body {SECRET}"
    with monkeypatch.context() as older:
        older.setattr(redaction, "_hinted", lambda text: [])
        older.setattr(clearing, "rules_version", lambda: "older")
        await h.ask(Ping())
        for _ in range(3):
            session = h.session().user(f"Always run {command} first")
            session.bash(command, error=f"HTTP 404: no such thing {SECRET}")
            session.bash(f"{command} --repo acme/app").bash(f"curl example.com/{SECRET}")
        await h.read()
        await h.ask(Remember(h.scope(), f"Rotate it with {command}"))
        typed = write(
            h.folder() / "facts/mine.md", "---\nid: mine\n---\ntool login <<< swordfish\n"
        )
        await h.chores()
    assert len(holding(h, SECRET)) >= 3
    steps = len(h.steps())
    h.restart()
    await h.ask(Ping())
    assert holding(h, SECRET) == []
    assert "swordfish" in typed.read_text()
    assert (len(h.steps()), len(h.mistakes()), h.crashes()) == (steps, 1, [])
    assert "Rotate it with gh secret set DEPLOY --body [REDACTED]" in await h.briefing()
    await h.undo()


async def test_exclude_clears_proposals_snapshots_and_the_spare_copy(h):
    h.configure(model={"backend": "none"})
    other = h.repository("other")
    for folder, word in ((h.project, "heron"), (other, "stork")):
        rule = f"Never deploy the {word} service on Fridays"
        await h.hook(h.session(folder).user(rule), "UserPromptSubmit", prompt=rule)
    h.session().chat("unrelated chatter")
    await h.read()
    await h.chores()
    assert len(h.waiting()) == 2
    assert h.paths.spare_database.name in holding(h, "heron")
    h.configure(exclude=[str(h.project)])
    await h.ask(Ping())
    await h.chores()
    for path in (h.paths.database, h.paths.spare_database):
        with closing(sqlite3.connect(path)) as db:
            dump = [line for line in db.iterdump() if "heron" in line or "6865726F6E" in line]
        assert {line.split('"')[1] for line in dump} <= {"lessons", "evidence"}
    assert holding(h, "unrelated chatter") == []
    assert (len(h.waiting()), h.crashes()) == (1, [])
    assert h.paths.spare_database.name in holding(h, "stork")


async def test_a_removed_profiles_turns_are_not_sent(h):
    work = use(h)
    Session(work, h.project, h.clock).chat("no, the launch is called heron")
    h.session().chat("no, use pnpm here", "go on")
    await h.read()
    own, removed, _ = profiles.read(h.paths)
    removed = replace(removed, consent=removed.consent.withdrawn(h.clock()))
    write_state(h.paths.profiles, profiles.file_of([own, removed]))
    await h.run_pass("distill")
    assert ("pnpm" in str(h.model.requests), "heron" in str(h.model.requests)) == (True, False)
    assert holding(h, "heron") == []


async def test_the_commands_that_an_older_release_listed_in_the_plugin_go(h):
    hook = {"type": "command", "command": "learnctl emit"}
    ruled = [{"matcher": "Bash", "hooks": [hook | {"if": "Bash(heron deploy *)"}]}]
    events = {"SessionStart": [{"hooks": [hook]}], "PreToolUse": ruled, "PostToolUse": ruled}
    file = write(h.claude / filters.HOOKS, {"hooks": events})
    await h.ask(Ping())
    own = [{"matcher": "Bash", "hooks": [hook | {"if": filters.OWN_COMMANDS}]}]
    assert json.loads(file.read_text())["hooks"] == events | {"PreToolUse": own, "PostToolUse": []}


async def test_the_upgrade_deletes_the_turns_that_codex_had_imported(h):
    h.session().user("imported").agent("<EXTERNAL SESSION IMPORTED>").user("said in Codex")
    h.session().user("another session")
    await h.read()
    h.db.run((ROOT / "state/learnctl_state/schema/3/50-imports.sql").read_text())
    assert {step.text for step in h.steps()} == {"said in Codex", "another session"}
