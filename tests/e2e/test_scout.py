"""From a session of the real Claude Code, through the scout and review, back to the model."""

import pytest

from tests.support.mock_api import say, tool
from tests.support.sandbox import tree
from tests.support.scout import (
    ADDITION,
    CORRECTION,
    DICTATION,
    STEPS,
    answer,
    creation,
    evolves,
    group_all,
    instinct,
    prompts,
    update,
)
from tests.support.skills import original_of, told, write_skill


@pytest.fixture
def installed(box, claude):
    box.configure(include_automated=True)
    box.run("install", "--yes", "--no-service")


def correct(claude, name, *, typed):
    claude.box.model.script("SHIP", say(tool("Skill", skill=name)), say("Pushed."))
    claude.ask(f"/{name}" if typed else "SHIP it", "--allowedTools", "Skill")
    claude.ask(CORRECTION, "--continue")


def approve_all(box):
    proposals = box.json("review", "list")["proposals"]
    assert proposals
    for proposal in proposals:
        box.run("review", "approve", proposal["id"])


def scout(box, *entries):
    answer(box.model, *entries)
    assert box.json("run-now", "distill")["runs"][0]["outcome"] == "done"


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize(
    ("origin", "typed"), [("personal", True), ("project", False), ("plugin", False)]
)
def test_a_correction_during_a_skill_reaches_the_model_under_its_name(box, claude, origin, typed):
    name, original = original_of(claude, origin)
    other = box.repository("other")
    write_skill(other / ".claude/skills/ship", "other")
    box.git("add", ".")
    box.git("commit", "-qm", "Add skills", "--allow-empty")
    before = tree(original)

    correct(claude, name, typed=typed)
    scout(box, update(name, general=origin == "plugin"))
    (prompt,) = prompts(box.model)
    assert f"corrected the agent, in connection with {name}." in prompt
    assert "BODY-original" in prompt
    assert not any(ADDITION in text for text in told(claude, name))

    approve_all(box)
    assert all("BODY-original" in text and ADDITION in text for text in told(claude, name))
    assert tree(original) == before
    assert box.git("status", "--short", "-uall") == ""
    theirs = "BODY-original" if origin == "personal" else "BODY-other"  # a personal skill wins
    assert all(theirs in text and ADDITION not in text for text in told(claude, "ship", cwd=other))


@pytest.mark.usefixtures("installed")
def test_a_learned_skill_loads_in_the_checkout_and_in_a_worktree(box, claude):
    claude.ask("the keys have leaked")
    claude.ask(DICTATION, "--continue")
    scout(box, creation())
    approve_all(box)
    for checkout in (box.project, box.worktree()):
        assert "keys are to be rotated" in claude.ask("hello", cwd=checkout)[0].text
        assert all(f"2. {STEPS[1]}" in text for text in told(claude, "rotate-keys", cwd=checkout))
        assert box.git("status", "--short", "-uall", cwd=checkout) == ""
    assert "rotate-keys" not in claude.ask("hello", cwd=box.repository("other"))[0].text


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize("origin", ["personal", "plugin"])
def test_an_addition_stays_out_of_other_projects_unless_it_is_general(box, claude, origin):
    name, _ = original_of(claude, origin)
    general = "Smoke tests come first everywhere."
    correct(claude, name, typed=True)
    scout(box, update(name), update(name, general, general=True))
    approve_all(box)
    for cwd, here in ((box.worktree(), True), (box.repository("other"), False)):
        for text in told(claude, name, cwd=cwd):
            assert (general in text, ADDITION in text) == (True, here)


def learn(box):
    for name, domain in (("a", "workflow"), ("b", "git"), ("c", "git")):
        instinct(box.paths.library / "global", name, 0.8, domain=domain)
    group_all(box.model)
    box.model.answer("skill_updates", evolves)


@pytest.mark.usefixtures("installed")
def test_the_plugins_evolve_makes_what_claude_code_loads(box, claude):
    learn(box)
    skill = (box.claude / "skills/learnctl/skills/evolve/SKILL.md").read_text()
    look, generate = (skill.split(f"{n}. Run `")[1].partition("`")[0] for n in (1, 4))
    calls = [say(tool("Bash", command=command)) for command in (look, generate)]
    box.model.script("what their instincts could become", *calls, say("done"))
    assert '"topic": "The job"' in claude.ask("/learnctl:evolve")[-1].text
    assert not prompts(box.model)  # only looking is allowed unasked
    claude.ask("/learnctl:evolve --generate", "--allowedTools", f"Bash({generate})")
    approve_all(box)
    assert "job-agent: DESC-job" in claude.ask("hello")[0].text
    assert all("3. when c comes up: Do c." in text for text in told(claude, "job"))
    assert "1. when a comes up: Do a." in claude.ask("/job-command")[-1].text


def test_evolve_says_what_happened(box):
    assert box.run("evolve").stdout == "app has no instinct with a confidence of 0.5 or more.\n"
    learn(box)
    members = "".join(f"  {name}: when {name} comes up: Do {name}.\n" for name in "abc")
    assert box.run("evolve").stdout == (
        "app: 3 instincts, 3 candidates\n"
        f"\nSkill: The job (confidence 0.80, global)\n{members}"
        "\nCommand: when a comes up (confidence 0.80, global)\n  a: when a comes up: Do a.\n"
        f"\nAgent: The job (confidence 0.80, global)\n{members}"
        "\n`learnctl evolve --generate` writes them.\n"
    )
    box.configure(model={"backend": "none"})
    assert "skipped (no_backend)" in box.run("evolve", "--generate", code=1).stdout
    box.configure(model={"backend": "anthropic"})
    assert box.run("evolve", "--generate").stdout.endswith(
        "  For review: New skill job: DESC-job\n"
        "  For review: New command job-command: DESC-job\n"
        "  For review: New agent job-agent: DESC-job\n"
        "`learnctl review` shows what waits.\n"
    )
    assert "The scout has seen them all." in box.run("evolve", "--generate").stdout
    assert "--dry-run needs --generate" in box.run("evolve", "--dry-run", code=2).stderr
