"""A rule that the person repeats, from the first run to a reminder in the real Claude Code."""

import re
import time

from tests.support.instincts import instinct
from tests.support.model import prompt_of

SAID = ["work on a feature branch", "why are you on main? branch first", "main で作業しないで"]
ACTION = "Work on a feature branch, never on main."


def with_history(box):
    box.configure(schedule="auto", passes={"distill": False, "propose": False, "guard": False})
    box.clock = lambda: time.time() - 200 * 86_400
    for words in SAID:
        box.session().user("fix it").bash("git commit -m x").user(words).agent()
    box.model.answer(
        "instincts", [instinct("when committing changes", ACTION, *SAID, key="branch")]
    )


def test_a_new_install_says_what_it_costs_and_ends_with_what_is_repeated_most(box):
    with_history(box)
    printed = box.run("install", "--yes", "--no-service").stdout
    assert re.search(r"all 6 messages .* up to 1 model call and costs at most \$0\.\d\d", printed)
    assert printed.endswith(f"Said in 3 sessions: when committing changes: {ACTION}\n")
    assert box.run("report").stdout.split("\n")[1].startswith("2 of your 6 messages repeated")
    assert "model call" not in box.run("install", "--yes", "--no-service").stdout


def test_with_a_reach_of_its_own_it_reads_the_history_only_on_request(box):
    with_history(box)
    box.configure(backfill_days=7)
    assert "run-now --history" in box.run("install", "--yes", "--no-service").stdout
    assert "at most $" in box.run("run-now", "--history", "--dry-run").stdout
    assert box.model.calls() == []
    assert "Said in 3 sessions" in box.run("run-now", "--history").stdout


def test_the_whole_loop_in_claude_code(box, claude):
    def told(prompt):
        return next(request for request in claude.ask(prompt) if request.tools).text

    def observe(*quotes):
        box.model.answer("instincts", [instinct("when committing changes", ACTION, *quotes)])
        assert box.json("run-now", "observe")["runs"][0]["outcome"] == "done"

    box.configure(include_automated=True)
    box.run("install", "--yes", "--no-service")
    assert not any(ACTION in told(words) for words in SAID[:2])
    observe(*SAID[:2])
    assert all(words in prompt_of(box.model.calls("instincts")[0].body) for words in SAID[:2])
    assert told("commit the changes").count(ACTION) == 1

    assert ACTION in told(SAID[2])  # it was briefed, and still had to be said
    observe(SAID[2])
    assert "Not working: you said it in 1 session after" in box.run("lessons").stdout
    assert told("commit the changes").count(ACTION) == 2


def test_with_no_model_a_rule_is_offered_on_the_screen(box, claude):
    box.configure(model={"backend": "none"})
    box.run("install", "--yes", "--no-service")
    with claude.terminal() as terminal:
        terminal.wait("❯")
        terminal.submit("From now on always rebase")
        terminal.wait("keep “From now on always rebase” as a rule? (learnctl review approve 1)")
    box.run("review", "approve", "1")
    assert any("- From now on always rebase" in each.text for each in claude.ask("hello"))
