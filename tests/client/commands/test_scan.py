import json
import re
import shutil
import time

from tests.support.codex import Rollout
from tests.support.sandbox import tree, write

NO_PYTEST = "bash: pytest: command not found"


def a_day(box, cwd=None):
    session = box.session(cwd).command("commit").agent().user("create pr")
    return session.bash("pytest", error=NO_PYTEST).bash("uv run pytest")


def test_what_repeats_comes_first_and_nothing_is_stored_or_started(box):
    *_, last = [a_day(box) for _ in range(3)]
    last.user("No, \x1b[31mdon't [bold]skip[/] the slow tests")
    write(box.project / "CLAUDE.md", "# App\nTest with `pytest -q`.\n")
    write(box.project / "uv.lock", "")
    before = tree(box.root)
    assert box.run("scan").stdout == (
        "Read 3 sessions in 1 project, with 7 messages from you.\n"
        "\n"
        "Mistakes that repeat\n"
        "  `pytest` fails here (command not found); `uv run pytest` worked\n"
        "      3 sessions, 3 wasted calls\n"
        f"      caused by {box.project}/CLAUDE.md:2: Test with `pytest -q`.\n"
        "\n"
        "`learnctl scan --full` also lists habits, and what was seen once.\n"
        "`learnctl mistakes` shows which of them each new session is warned of.\n"
        "Rules that you repeat in other words are found by a model: `learnctl lessons`.\n"
    )
    assert (
        "   3 sessions  preference `uv`, not `pip`\n"
        "    1 session  correction “No, don't [bold]skip[/] the slow tests”\n"
        "                          after Bash: uv run pytest\n"
    ) in box.run("scan", "--full").stdout
    assert tree(box.root) == before


def test_a_rule_is_counted_by_session_and_talk_that_resumes_is_no_correction(box):
    for _ in range(2):
        session = box.session().user("fix it").agent().user("From now on always rebase").agent()
        session.user("limits are reset, continue where you left off").agent()
    shown = box.run("scan").stdout
    assert "“From now on always rebase”\n      2 sessions\n" in shown
    assert "limits" not in shown
    assert "correction “limits" not in box.run("scan", "--full").stdout


def test_a_mistake_too_old_to_be_told_says_so(box):
    for _ in range(2):
        box.session(timestamp="2020-01-01T00:00:00Z").bash("pytest", error=NO_PYTEST)
    assert " · not seen lately, so not told" in box.run("scan").stdout


def test_checkouts_that_are_gone_are_one_project_with_their_repository(box):
    for folder, branch in (
        ("w/shop", "main"),
        ("w/shop-cart", "cart"),
        ("w/shop.worktrees/a", "a"),
    ):
        session = box.session(box.root / folder, gitBranch=branch)
        for name in ("a.py", "b.py"):
            session.tool("Read", {"file_path": f"{session.cwd}/{name}"})
    [project] = box.json("scan")["projects"]
    assert (project["name"], project["sessions"]) == ("shop", 3)


def test_a_gone_worktree_with_more_files_than_its_repository_still_counts_to_it(box):
    for folder, branch, files in (("code/shop", "main", "a"), ("worktrees/shop/x/y", "y", "abc")):
        session = box.session(box.root / folder, gitBranch=branch)
        for name in files:
            session.tool("Read", {"file_path": f"{session.cwd}/{name}.py"})
    assert [each["name"] for each in box.json("scan")["projects"]] == ["shop"]


def test_a_gone_worktree_is_known_by_the_session_that_moved_to_it_or_by_its_remote(box):
    remote = "git@example.com:acme/app.git"
    box.git("remote", "add", "origin", remote)
    session = box.session().chat("hello")
    moved = str(box.root / "app-fix-login")
    session.tool("Bash", {"command": "make"}, cwd=moved, gitBranch="fix")
    session.agent(cwd=moved, gitBranch="main")
    git = {"repository_url": remote}
    Rollout(box.home / ".codex", box.home / "anywhere", time.time, git=git).user("hello")
    [project] = box.json("scan")["projects"]
    assert (project["name"], project["sessions"]) == ("app", 2)


def test_a_scoped_package_is_shown_as_it_is_typed(box):
    for _ in range(2):
        session = box.session().user("go")
        session.bash("pnpm --filter @acme/www chek", error="error: unknown command 'chek'")
        session.bash("pnpm --filter @acme/www check")
    shown = box.run("scan").stdout
    assert " @acme/www" in shown and "\\@" not in shown


def test_install_ends_with_the_three_costliest_mistakes(box):
    for _ in range(2):
        session = box.session()
        for number in range(1, 5):
            for _ in range(number):
                session.bash(f"tool{number}", error=f"tool{number}: command not found")
    shown = box.run("install", "--yes", "--no-service").stdout.partition("It found 4 mistakes")[2]
    assert re.findall("`(tool.)`", shown) == ["tool4", "tool3", "tool2"]


def test_json_names_both_commands_and_every_correcting_record(box):
    days = [a_day(box).user("that is wrong") for _ in range(2)]
    found = box.json("scan", box.transcripts)
    fix, correction = found["signals"]
    assert found["human_turns"] == 6
    assert (fix["kind"], fix["sessions"]) == ("fix", 2)
    assert fix["summary"] == "`pytest` fails here (command not found); `uv run pytest` worked"
    assert correction["uuids"] == [day.uuids[-1] for day in days]


def test_a_path_is_a_transcript_or_a_folder_of_projects_and_nothing_counts_twice(box):
    here, other = a_day(box), box.repository("other")
    a_day(box, other)
    shutil.copy(here.path, here.path.with_name("fork.jsonl"))

    def projects(*places):
        return {each["name"]: each["sessions"] for each in box.json("scan", *places)["projects"]}

    assert projects(here.path) == projects(".") == {"app": 1}
    assert projects(other) == {"other": 1}
    assert projects(box.transcripts, here.path) == {"app": 1, "other": 1}


def test_a_project_with_json_lines_of_its_own_is_still_a_project(box):
    a_day(box)
    write(box.project / "data.jsonl", "{broken\n")
    elsewhere = a_day(box, box.root / "sample")
    elsewhere.path.rename(box.project / "fixture.jsonl")
    found = box.json("scan", ".")
    assert {each["name"] for each in found["projects"]} == {"app", "sample"}
    assert found["warnings"] == []


def test_what_the_daemon_would_not_read_is_left_out(box):
    a_day(box, box.repository("private"))
    box.configure(exclude=["private"])
    skipped = a_day(box)
    write(box.paths.skipped / skipped.id, "")
    fork = skipped.path.read_text().replace(skipped.id, "0-fork")
    write(skipped.path.with_name("0-fork.jsonl"), fork)
    box.session(entrypoint="sdk-cli").chat("hello")
    assert box.run("scan").stdout.startswith("No sessions were found.")


def test_bad_input_is_named_and_the_rest_is_read(box):
    session = a_day(box).raw(b"{broken\n").user("that is wrong")
    done = box.run("scan", "--full")
    assert done.stderr == f"Passed over 1 broken line in {session.path}.\n"
    assert "that is wrong" in done.stdout
    assert box.run("scan", "nowhere", code=1).stderr.startswith("There is no nowhere.")


def test_a_history_large_enough_for_a_child_process_gives_the_same_report(box):
    session = box.session().chat("add a test", "no, use pnpm and never npm").raw(b"{broken\n")
    small = box.json("scan")
    session.raw(b'{"type":"progress","data":"%s"}\n' % (b"x" * 9 * 2**20))
    assert box.json("scan") == small
    assert (small["human_turns"], len(small["warnings"])) == (2, 1)


def test_fixes_lists_each_with_its_state(box):
    assert box.run("fixes").stdout.startswith("No mistakes here yet.")
    for _ in range(2):
        box.session().bash("make", error="make: Permission denied").bash("sudo make")
    shown = box.run("fixes").stdout
    assert "`sudo make` worked" in shown
    assert "wait for your approval" in shown


def test_corrections_in_the_corpus_score_an_f1_of_at_least_0_6(box, corpus):
    signals = box.json("scan", corpus / "transcripts")["signals"]
    labels = [json.loads(line) for line in (corpus / "turns.jsonl").read_bytes().splitlines()]
    right = {label["uuid"] for label in labels if label["label"] == "correction"}
    found = {uuid for each in signals if each["kind"] == "correction" for uuid in each["uuids"]}
    found &= {label["uuid"] for label in labels}
    assert 2 * len(found & right) / (len(found) + len(right)) >= 0.6
