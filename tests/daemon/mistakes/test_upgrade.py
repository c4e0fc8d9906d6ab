"""What release 0.2.0 stored of mistakes, and what the person decided there, carries over."""

import json
from uuid import uuid4

from learnctl_learning.mistakes.mistake import id_of, mark_of
from learnctl_learning.text import fingerprint
from tests.support.sandbox import write

DENIED = "bash: /opt/db: Permission denied"


def stored(h, failed, error, worked, *, risk="", mark="", uuid=None, cause="other"):
    """One row of format 2."""
    h.db.run("CREATE TABLE IF NOT EXISTS former_stumbles (project, stumble)")
    cure = {"kind": "changed", "worked": worked, "risk": risk, "uuid": uuid4().hex, "at": h.clock()}
    row = {"session": uuid4().hex, "uuid": uuid or uuid4().hex, "at": h.clock(), "key": "old"}
    row |= {
        "tool": "Bash",
        "failed": failed,
        "error": error,
        "remedy": cure,
        "mark": mark,
        "cause": cause,
    }
    h.db.run("INSERT INTO former_stumbles VALUES (?, ?)", h.known_project().id, json.dumps(row))


def approved(h, mark, words):
    return write(h.folder() / f"fixes/{id_of(mark)}.md", f"{words}\n")


async def test_three_approvals_with_one_error_are_all_told(h):
    lines = [f"`{name} up` failed; `sudo {name} up` worked" for name in ("db", "cache", "queue")]
    for line in lines:
        _, failed, _, worked, _ = line.split("`")
        stored(h, failed, DENIED, worked, risk="runs as another user", mark=fingerprint(line))
        approved(h, fingerprint(line), line)
    h.restart()
    briefing = await h.briefing()
    assert [line in briefing for line in lines] == [True] * 3


async def test_an_approval_of_one_session_is_told_and_survives_reading_the_transcript_again(h):
    session = h.session().bash("db up", error=DENIED).bash("sudo db up")
    line, risk = "`db up` failed; `sudo db up` worked", "runs as another user"
    stored(h, "db up", "an error of no known kind", "sudo db up", risk=risk, uuid=session.uuids[1])
    approved(h, mark_of(h.project_id, "old", risk), line)
    h.restart()
    assert [each.line for each in h.mistakes()] == [line]
    await h.read()
    call = {"tool_name": "Bash", "tool_input": {"command": "db up"}, "error": DENIED}
    assert line in await h.context(h.session(), "PostToolUseFailure", **call)
    assert h.count("failures") == 1


async def test_a_rejection_holds_under_the_new_key(h):
    stored(h, "db up", DENIED, "sudo db up", risk="runs as another user")
    h.rule_out(mark_of(h.project_id, "old", "runs as another user"))
    h.restart()
    for _ in range(2):
        h.session().bash("db up", error=DENIED).bash("sudo db up")
    await h.read()
    assert (await h.briefing(), h.waiting()) == ("", [])


async def test_a_stored_way_round_a_hook_is_withdrawn_even_if_it_was_approved(h):
    for _ in range(2):
        stored(h, "git merge a", "Hook PreToolUse:Bash denied this tool", "git -C . merge a")
    approved(h, mark_of(h.project_id, "old"), "`git merge a` failed; `git -C . merge a` worked")
    h.restart()
    briefing = await h.briefing()
    assert "- `git merge a` has been refused by a hook\n" in briefing
    assert "-C" not in briefing


async def test_a_cause_that_only_format_2_had_does_not_keep_the_store_from_opening(h):
    stored(h, "db up", DENIED, "sudo db up", cause="verdict")
    h.restart()
    assert h.count("failures") == 1
