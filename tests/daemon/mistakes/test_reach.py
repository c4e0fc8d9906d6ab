"""Where mistakes are learned from, whom they reach, and what causes them."""

import shutil

from learnctl_protocol.messages.review import ReviewList
from learnctl_protocol.messages.signals import ListMistakes
from tests.support.sandbox import write
from tests.support.skills import overlay, write_skill

NO_PYTHON = "zsh: command not found: python"
MISSING = "<tool_use_error>File does not exist.</tool_use_error>"
SPELLING = "`lint.yml` does not exist; `lint.yaml` does"


def misspell(session):
    session.tool("Read", {"file_path": f"{session.cwd}/lint.yml"}, MISSING, failed=True)
    return session.tool("Read", {"file_path": f"{session.cwd}/lint.yaml"})


async def twice(h, act, **fields):
    for _ in range(2):
        act(h.session(**fields))
        h.clock.advance(hours=1)
    await h.read()


def bare_python(session):
    session.bash("python a.py", error=NO_PYTHON).bash("python3 a.py")


def bare_pytest(session):
    session.bash("pytest", error="pytest: command not found").bash("uv run pytest")


async def test_a_path_holds_in_every_worktree_until_the_file_is_there(h):
    worktree = h.worktree()
    for checkout in (h.project, worktree):
        write(checkout / "lint.yaml", "")
        misspell(h.session(checkout))
    await h.read()
    assert SPELLING in await h.briefing(worktree)
    write(worktree / "lint.yml", "")
    assert (await h.briefing(worktree), SPELLING in await h.briefing()) == ("", True)


async def test_a_subagents_failures_count_for_its_session_and_are_not_stored_as_turns(h):
    write(h.project / "lint.yaml", "")
    for _ in range(2):
        parent = h.session().chat("look it up")
        agent = h.session(isSidechain=True, agentId="a1", sessionId=parent.id)
        agent.path = parent.path.with_suffix("") / "subagents/agent-a1.jsonl"
        agent.path.parent.mkdir(parents=True)
        misspell(agent.user("remember: these are the parent's words"))
    await h.read()
    assert SPELLING in await h.briefing()
    assert {step.text for step in h.steps()} == {"look it up", "Done."}


async def test_what_belongs_to_the_machine_reaches_other_projects_and_the_rest_does_not(h):
    for name in ("one", "two"):
        session = h.session(h.repository(name))
        bare_python(session)
        bare_pytest(session)
    await h.read()
    briefing = await h.briefing()
    assert "`python3` worked" in briefing
    assert "pytest" not in briefing
    listed = (await h.ask(ListMistakes(h.scope(all=True)))).mistakes
    assert [(fix.everywhere, fix.sessions) for fix in listed] == [(True, 2), (False, 1), (False, 1)]


async def test_an_excluded_projects_mistakes_reach_no_other(h):
    private = h.repository("private")
    await twice(h, bare_python, cwd=private)
    h.configure(exclude=[str(private)])
    assert await h.briefing() == ""


async def test_mistakes_take_at_most_half_of_the_briefing_and_the_costliest_come_first(h):
    h.configure(delivery={"briefing_characters": 3000})

    def guess(session):
        for number in range(60):
            path = f"{session.cwd}/a-long-folder-name/file-{number}.md"
            for _ in range(3 if number == 41 else 1):
                session.tool("Read", {"file_path": path}, MISSING, failed=True)

    (h.project / "a-long-folder-name").mkdir()
    await twice(h, guess)
    await twice(h, guess)
    section = (await h.briefing()).partition("\n\nWhat failed")[2]
    assert 1400 < len(section) <= 1500
    assert "file-41.md" in section.splitlines()[1]


async def test_a_subagents_briefing_is_not_taken_for_its_parents(h):
    await twice(h, bare_pytest)
    assert await h.context(h.session(), "SubagentStart", agent_id="a1")
    assert h.count("deliveries") == 0


async def test_the_line_that_causes_a_mistake_is_shown_and_its_edit_is_offered_once(h):
    h.configure(autonomy="full", projects={str(h.project): {"allow_instruction_edits": True}})
    text = "# App\r\n\r\n- Check `lint.yml` first.\r\n- Be kind.\r\n"
    (h.project / "CLAUDE.md").write_bytes(text.encode())
    write(h.project / "lint.yaml", "")
    await twice(h, misspell)
    [fix] = (await h.ask(ListMistakes(h.scope()))).mistakes
    assert [(c.path, c.line) for c in fix.causes] == [(str(h.project / "CLAUDE.md"), 3)]
    await h.ask(ReviewList(h.scope()))
    await h.chores()
    [proposal] = h.waiting()
    await h.approve(proposal)
    assert (h.project / "CLAUDE.md").read_bytes() == text.replace(".yml", ".yaml").encode()
    await h.undo()
    await h.chores()
    assert h.waiting() == []


async def test_a_skill_that_causes_a_mistake_gets_an_addition_and_stays_as_it_is(h):
    write_skill(h.project / ".claude/skills/ship")
    main = h.project / ".claude/skills/ship/SKILL.md"
    original = write(main, main.read_text() + "\nRun `pytest -q`.\n").read_text()
    await twice(h, bare_pytest)
    await h.chores()
    await h.approve(*h.waiting())
    assert "Run `uv run pytest -q`." in await overlay(h, "ship")
    assert main.read_text() == original


def worked_in(h, folder, branch):
    session = h.session(folder, gitBranch=branch)
    for name in ("a.py", "b.py"):
        write(h.project / name, "")
        session.tool("Read", {"file_path": f"{folder}/{name}"})
    bare_pytest(session)


async def test_worktrees_that_are_gone_count_for_their_repository_unless_that_is_undone(h):
    h.session().chat("hello")
    worked_in(h, h.root / "app-login", "login")
    worked_in(h, h.root / "workspaces/app/lisbon", "me/search")
    await h.read()
    assert "uv run pytest" in await h.briefing()
    await h.undo(h.db.value("SELECT max(id) FROM operations"))
    h.session().chat("one")
    h.session().chat("two")
    await h.read()
    assert await h.briefing() == ""


async def test_a_deleted_repository_with_the_same_files_is_no_worktree(h):
    h.session().chat("hello")
    for _ in range(2):
        worked_in(h, h.root / "app-for-acme", "main")
        worked_in(h, h.root / "shop", "login")
    await h.read()
    assert await h.briefing() == ""


async def test_a_file_that_is_read_again_gives_its_mistakes_and_nothing_twice(h):
    await twice(h, bare_pytest)
    steps = len(h.steps())
    for table in ("failures", "transcripts"):
        h.db.run(f"DELETE FROM {table}")
    source = next(h.transcripts.rglob("*.jsonl"))
    fork = source.with_name("fork.jsonl")
    write(shutil.copy(source, fork), source.read_text().replace(source.stem, "fork"))
    await h.read()
    [fix] = (await h.ask(ListMistakes(h.scope()))).mistakes
    assert (fix.sessions, fix.wasted_calls, len(h.steps())) == (2, 2, steps)
