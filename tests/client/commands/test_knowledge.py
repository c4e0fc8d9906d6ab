"""`remember`, `why`, `search`, `report` and `forget`, as a person runs them."""

import re
import stat
import time

from tests.support.claude import Terminal
from tests.support.sandbox import LEARNCTL, tree

CODES = "\x1b]0;title\x07\x1b[2J \x9b31m \u202e [bold]plain[/bold]"


def test_why_tells_the_whole_story(box):
    box.run("remember", "Use", "uv.")
    box.emit(box.session().payload("SessionStart"))
    shown = re.sub(r"\d{4}-\S+ \d\d:\d\d", "DATE", box.run("why", "use-uv").stdout).splitlines()
    assert shown[:2] == ["Use uv.", "use-uv · lesson · app · in use"]
    assert shown[3:] == [
        *("", "Evidence", "  “Use uv.”", "    DATE · you · a command"),
        *("", "Standing"),
        "  You said it outright, so it needs no more sightings and does not decay.",
        *("", "Changes", "  DATE by user: written as “Use uv.” (operation 1)"),
        *("", "Told to the agent", "  At the start: 1 session, last on DATE"),
        *(
            "",
            "Outcome: no mistake to count",
            "  No finished session has had a mistake that this is about.",
        ),
    ]


def test_escape_codes_and_markup_never_reach_the_terminal(box):
    for _ in range(2):
        session = box.session().chat("go on", f"no, that is the wrong title {CODES}")
        session.bash(f"mk '{CODES}'", error="mk: command not found").bash(f"./mk '{CODES}'")
    (fix,) = box.json("fixes")["fixes"]
    for command in (["report"], ["search", "title"], ["why", fix["id"]]):
        shown = box.run(*command).stdout
        assert "[bold]plain[/bold]" in shown
        assert not re.search("[\x1b\x07\x9b\u202e]", shown + box.run(*command, "--json").stdout)


def test_an_empty_report_says_what_to_do_next(box):
    assert "Run `learnctl install`, then work as usual." in box.run("report").stdout


def test_the_page_is_private_and_a_bad_path_is_named(box):
    box.run("report", "--html", "report.html")
    assert stat.S_IMODE((box.project / "report.html").stat().st_mode) == 0o600
    refused = box.run("report", "--html", "no/such.html", code=1)
    assert refused.stderr.startswith("Cannot write no/such.html: No such file or directory.")


def test_forget_asks_first(box):
    box.run("remember", "The client is Zanzibar.")
    assert "--force approves it" in box.run("forget", "--matching", "zanzibar", code=1).stderr
    script = f"{LEARNCTL} forget --matching zanzibar; echo exit $?; sleep 60"
    for answer, left in (("", 1), ("y", 0)):
        with Terminal(box, ["sh", "-c", script]) as terminal:
            terminal.wait("It cannot be undone.")
            terminal.submit(answer)
            terminal.wait(f"exit {left}")
        assert len(box.json("lessons")["lessons"]) == left
    assert not [path for path, data in tree(box.paths.data).items() if b"anzibar" in data]


def test_the_report_accounts_for_sessions_before_its_table(box):
    for days in (500, 0):
        box.clock = lambda days=days: time.time() - days * 86_400
        box.session().chat("hello")
    assert "And 1 earlier session" in box.run("report").stdout
