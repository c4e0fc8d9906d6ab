"""`projects`, `prune` and `observations`, as a person or a script sees them."""

import json

from learnctl_state.repositories.resolver import project_id
from tests.support.instincts import block
from tests.support.sandbox import write


def test_observations_are_eccs_json_lines_over_any_number_of_pages(box):
    session = box.session().user("go")
    for number in range(500):
        session.bash(f"echo {number}")
    session.bash("cat 日本語", error="no such \x1b[31mfile")
    box.session(box.repository("other")).user("go").bash("ls")
    lines = [json.loads(line) for line in box.run("observations").stdout.splitlines()]
    assert len(lines) == 1002
    start, complete = lines[-2:]
    assert start.pop("timestamp").endswith("Z")
    assert start == {
        "event": "tool_start",
        "tool": "Bash",
        "session": session.id,
        "project_id": project_id(str(box.project)),
        "project_name": "app",
        "input": "cat 日本語",
    }
    assert (complete["event"], complete["outcome"]) == ("tool_complete", "error")
    assert "no such" in complete["output"]
    last = box.json("observations", "--last", 2)["observations"]
    assert [each.get("input") for each in last] == ["echo 499", None, "cat 日本語", None]


def test_deleting_and_merging_ask_first(box):
    other = box.repository("other")
    box.session().chat("hello")
    box.session(other).chat("hello")
    app = f"app ({project_id(str(box.project))})"
    asked = box.run("projects", "delete", "app", stdin="n\n", code=1)
    assert asked.stdout.startswith(f"Would delete {app}, with 1 session.\n")
    box.run("projects", "delete", "", "--force", code=2)
    box.run("projects", "merge", "other", "app", code=1)
    assert box.run("projects", "gc").stdout == "Every project holds something.\n"
    assert len(box.run("projects").stdout.splitlines()) == 4
    box.run("projects", "merge", "other", "app", stdin="y\n")
    assert [(p["name"], p["sessions"]) for p in box.json("projects")["projects"]] == [
        ("app", 2),
        ("global", 0),
    ]


def test_prune_can_be_quiet(box):
    write(box.paths.library / "global/instincts/a.md", block("a", status="pending"))
    assert box.run("prune").stdout == "No instinct has waited for 30 days.\n"
    assert box.run("prune", "--max-age", 0, "--quiet").stdout == ""
    assert box.json("instincts") == {"instincts": []}
