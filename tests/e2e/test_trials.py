"""Trials, run by the real `claude plugin eval`."""

import os
import shutil
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from tests.support import scout
from tests.support.mock_api import MockApi, Reply, say, strings, tool
from tests.support.sandbox import API_KEY, LEARNCTL, tree, wait_for, write
from tests.support.skills import write_skill
from tests.support.trials import (
    BREAKS,
    HARMS,
    HELPS,
    IDLE,
    WELL,
    WRONG,
    agent_requests,
    obey,
    prepare,
)


@pytest.fixture(autouse=True)
def with_claude(box, claude):
    box.configure(model={"claude_path": claude.binary})


def proposed(box, text, *cases, meanwhile=lambda body: None, **fields):
    obey(box.model, meanwhile)
    original, _ = prepare(box, text, *cases, **fields)
    box.run("run-now", "scout")
    return original


def reserved(box):
    with closing(sqlite3.connect(f"file:{box.paths.database}?mode=ro", uri=True)) as db:
        return db.execute("SELECT sum(usd) FROM calls WHERE pass = 'try'").fetchone()[0]


def agents(box):
    """The processes of this test's trials."""
    listed = subprocess.check_output(["ps", "-eww", "-o", "args"], text=True)
    return [line for line in listed.splitlines() if f"{box.root}/tmp/learnctl-" in line]


def test_a_change_that_helps_is_better_for_as_long_as_its_text_stands(box):
    held = []
    proposed(box, HELPS, WRONG, WELL, meanwhile=lambda body: held.append(reserved(box)))
    before = tree(box.project), tree(box.transcripts)
    said = box.run("review", "try", 1).stdout
    assert said.index("for $1.00 at most") < said.index("better (3 of 6 runs passed before, 6 of 6")
    assert (held[0], reserved(box)) == (1, pytest.approx(24 * 0.0004))
    assert (tree(box.project), tree(box.transcripts)) == before
    assert not any("Bash" in each.tools for each in agent_requests(box.model))
    assert "(better) Improve ship" in box.run("review", "list").stdout
    assert "It tested which commands the agent runs" in box.run("review", "show", 1).stdout

    box.run("review", "approve", 1)
    assert "ship: better (3 of 6" in box.run("report").stdout
    assert [each["outdated"] for each in box.json("why", "ship")["trials"]] == [False]
    (added,) = box.paths.data.glob("library/projects/*/additions/ship.md")
    write(added, added.read_text() + "And more.\n")
    assert "after), for another text" in box.run("why", "ship").stdout


@pytest.mark.parametrize(
    ("text", "verdict", "after"),
    [(IDLE, "same", [3, 3, 0]), (BREAKS, "inconclusive", [0, 0, 3])],
)
def test_a_change_that_does_nothing_and_runs_that_error(box, text, verdict, after):
    proposed(box, text, WELL | {"expects": [], "forbids": ["make smoke"]})
    result = box.json("skills", "try", "ship")
    assert (result["verdict"], [*result["after"].values()]) == (verdict, after)
    box.run("review", "edit", 1, "--text", "## Learned: Other\n\nOther words.\n")
    assert box.json("review", "show", 1)["trial"] is None


def test_a_check_that_only_echoes_the_new_text_is_inconclusive(box):
    proposed(box, HELPS)
    assert "untested" in box.run("review", "show", 1).stdout
    case = box.paths.data / "library/global/cases/ship/echo"
    write(case / "prompt.md", "/ship\n")
    write(case / "graders/says.md", "---\ntype: regex\npattern: smoke tests\n---\n")
    result = box.json("review", "try", 1)
    assert (result["before"]["passed"], result["after"]["passed"]) == (0, 3)
    assert result["verdict"] == "inconclusive"
    assert result["notes"] == ["echo only checks for words that the new text has."]
    assert "only the words of the agent's answer" in result["tested"]


def test_a_new_skill_is_offered_to_the_agent_only_on_the_second_text(box):
    secret = write(box.project / "notes.txt", "NOT-FOR-THE-TRIAL")
    case = WRONG | {"request": "the keys have leaked", "expects": ["systemctl restart"]}
    scout.answer(box.model, scout.creation(cases=[case]))
    scout.dictated(box).bash("systemctl restart workers")
    box.run("run-now", "scout")
    box.run("review", "edit", 1, "--file", "prompt.md", "--text", f"Keys leaked: @{secret}")
    box.run("skills", "try", "rotate-keys", "--runs", 1)
    sent = [each.text for each in agent_requests(box.model)]
    assert ["keys are to be rotated" in each for each in sent] == [False, True]
    assert ("Keys leaked" in sent[1], "NOT-FOR-THE-TRIAL" in sent[1]) == (True, False)


def test_interrupting_the_command_starts_no_further_run(box):
    proposed(box, HELPS, WRONG, meanwhile=lambda body: client.kill())
    command = [LEARNCTL, "review", "try", "1", "--force"]
    with subprocess.Popen(command, cwd=box.project, env=box.env, stdout=subprocess.PIPE) as client:
        client.wait()
    trial = wait_for(lambda: box.json("review", "show", 1)["trial"])
    assert trial["notes"] == ["Stopped after 1 of 6 runs. The command was interrupted."]


def test_at_full_autonomy_a_change_that_harms_waits(box):
    box.configure(autonomy="full")
    proposed(box, HARMS, WELL)
    (waiting,) = box.json("review", "list")["proposals"]
    assert (waiting["trial"]["verdict"], "did worse" in waiting["doubt"]) == ("worse", True)
    assert box.json("skills", "show", "ship")["overlay"] == ""


def test_in_the_background_an_addition_that_the_original_took_up_is_offered_for_removal(box):
    original = proposed(box, HELPS, WRONG)
    box.configure(passes={"trial": True})
    box.run("run-now", "trial")
    assert box.json("review", "show", 1)["trial"]["verdict"] == "better"
    box.run("review", "approve", 1)
    assert box.json("run-now", "trial")["runs"][0]["reason"] == "nothing_new"

    write(original, original.read_text().replace("## Push", f"{HELPS}\n\n## Push"))
    box.run("skills", "sync")
    box.run("run-now", "trial")
    (offer,) = box.json("review", "list")["proposals"]
    assert offer["title"] == "Remove from ship: Smoke tests"
    assert "passes its cases without it" in offer["reason"]
    assert box.json("run-now", "trial")["runs"][0]["reason"] == "nothing_new"


def test_a_trial_stays_within_the_budget_and_its_own_ceiling(box):
    dear = Reply(input_tokens=50_000)
    proposed(box, HELPS, WRONG, meanwhile=lambda body: dear)
    box.configure(limits={"daily_usd": 0.3, "trial_usd": 0.45})
    assert "could take $0.45" in box.run("review", "try", 1, code=1).stderr
    assert agent_requests(box.model) == []
    box.configure(limits={"daily_usd": 2})
    result = box.json("review", "try", 1)
    assert (result["verdict"], result["usd"] <= 0.45) == ("inconclusive", True)
    assert result["notes"] == [
        "Stopped after 1 of 6 runs. The next could have passed limits.trial_usd."
    ]


def test_a_trial_that_is_over_the_budget_does_not_hold_up_the_next(box):
    obey(box.model)
    scout.verdict(box.model, "extends", HELPS)
    for name, size in (("large", 5000), ("ship", 1)):
        write_skill(box.claude / f"skills/{name}", body="Take a step.\n" * size)
        scout.answer(box.model, scout.update(name, HELPS, cases=[WRONG | {"request": f"/{name}"}]))
        scout.corrected(box, name).bash("make smoke")
        box.run("run-now", "scout")
    box.configure(passes={"trial": True}, limits={"trial_usd": 0.45})
    assert "limits.trial_usd" in box.run("review", "try", 1, code=1).stderr
    assert box.json("run-now", "trial")["runs"][0]["report"][0].startswith("Tried ship")


def test_the_account_is_the_backends_whatever_claude_codes_settings_say(box):
    with closing(MockApi()) as other:
        env = {"ANTHROPIC_BASE_URL": other.url, "ANTHROPIC_API_KEY": "other"}
        write(box.claude / "settings.json", {"env": env})
        proposed(box, HELPS, WRONG)
        assert box.json("review", "try", 1, "--runs", 1)["verdict"] == "inconclusive"
        assert other.requests == other.other == []
    assert [each.headers["x-api-key"] for each in agent_requests(box.model)] == [API_KEY] * 2


def test_with_claude_cli_it_uses_that_login_and_none_of_its_hooks(box):
    box.run("install", "--yes", "--no-service", "--backend", "none")
    box.configure(model={"backend": "anthropic"})
    box.run("remember", "--global", "The briefing is NOT-FOR-THE-TRIAL.")
    proposed(box, HELPS, WRONG)
    token = write(box.root / "token", "own-token")
    box.configure(model={"backend": "claude-cli", "claude_token_file": str(token)})
    assert box.json("review", "try", 1, "--runs", 1)["after"]["passed"] == 1
    sent = [
        (r.headers["authorization"], r.headers.get("x-api-key")) for r in agent_requests(box.model)
    ]
    assert sent == [("Bearer own-token", None)] * 2
    assert not any("NOT-FOR-THE-TRIAL" in each.text for each in agent_requests(box.model))
    assert len([*box.claude.glob("projects/*/*.jsonl")]) == 1


@pytest.mark.parametrize("ending", ["deadline", "kill -9"])
def test_no_agent_outlives_its_trial(box, ending):
    release = threading.Event()
    proposed(box, HELPS, WRONG, meanwhile=lambda body: release.wait(90) and None)
    box.configure(limits={"deep_timeout_seconds": 8 if ending == "deadline" else 600})
    command, pid = [LEARNCTL, "review", "try", "1", "--force"], box.json("status")["pid"]
    with subprocess.Popen(command, cwd=box.project, env=box.env, stdout=subprocess.PIPE) as client:
        wait_for(lambda: agent_requests(box.model) and len(agents(box)) > 1)
        if ending == "kill -9":
            os.kill(pid, signal.SIGKILL)
        said = client.communicate()[0]
    wait_for(lambda: not agents(box), 10)
    release.set()
    assert ending == "kill -9" or b"Verdict: inconclusive" in said
    assert reserved(box) > 0.1


@pytest.mark.skipif(not all(map(shutil.which, ("bwrap", "socat"))), reason="needs the sandbox")
def test_a_shell_is_given_only_on_request_and_works_on_a_copy(box):
    write(box.project / "app.txt", "COMMITTED\n")
    box.git("add", ".")
    box.git("commit", "-qm", "app")

    def meanwhile(body):
        if "COMMITTED" not in "".join(strings(body["messages"])) and len(body["messages"]) < 3:
            command = f"cat app.txt; echo x > app.txt; echo x > {box.project}/app.txt"
            return say(tool("Bash", command=command))
        return None

    proposed(box, HELPS, meanwhile=meanwhile)
    case = box.paths.data / "library/global/cases/ship/reads"
    write(case / "prompt.md", "\ufeff/ship\r\n")
    write(case / "graders/cat.md", "---\r\ntype: tool_used\r\ntool: Bash\r\n---\r\n")
    assert "needs a shell" in box.run("review", "try", 1, code=1).stderr
    result = box.json("review", "try", 1, "--shell", "--runs", 1)
    assert (result["after"]["passed"], result["notes"]) == (1, [])
    assert "COMMITTED" in box.model.requests[-1].text
    assert (box.project / "app.txt").read_text() == "COMMITTED\n"
