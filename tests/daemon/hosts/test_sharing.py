"""What crosses between agents and profiles, and what stays."""

import pytest

from learnctl_learning.hosts.belonging import holds_for
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.status import Ping
from learnctl_state.files import write_state
from learnctl_state.hosts import formats, profiles
from learnctl_state.hosts.profiles import Profile
from tests.daemon.review.test_promotion import promote
from tests.support.codex import Rollout, rising_id
from tests.support.sandbox import write
from tests.support.skills import fork, install_plugin, write_skill
from tests.support.transcripts import Session


def use(h, *, private=False):
    work = Profile("claude-code", str(h.home / ".claude-work"), private)
    known = [Profile("claude-code", str(h.claude)), work, Profile("codex", str(h.home / ".codex"))]
    write_state(h.paths.profiles, profiles.file_of(known))
    return work.path


def codex(h):
    return Rollout(h.home / ".codex", h.project, h.clock)


async def briefings(h):
    await h.read()
    return [await h.context(each, "SessionStart") for each in (h.session(), codex(h))]


async def test_a_missing_skill_stays_with_its_agent_and_a_missing_file_does_not(h):
    use(h)
    for _ in range(3):
        session = h.session().tool("Skill", {"skill": "lint"}, "Unknown skill: lint", failed=True)
        missing = {"file_path": f"{h.project}/lint.yml"}
        session.tool("Read", missing, "File does not exist.", failed=True)
    found = [("`skill=lint`" in each, "`lint.yml`" in each) for each in await briefings(h)]
    assert found == [(True, True), (False, True)]


async def test_a_lesson_that_names_a_tool_stays_with_the_agent_that_has_it(h):
    use(h)
    for text in ("Keep the TodoWrite list short", "Edit with apply_patch only", "Use pnpm"):
        await h.ask(Remember(h.scope(), text))
    found = [[word in each for word in ("Todo", "patch", "pnpm")] for each in await briefings(h)]
    assert found == [[True, False, True], [False, True, True]]


async def test_what_only_claude_codes_file_says_is_still_told_to_codex(h):
    use(h)
    write(h.project / "CLAUDE.md", "- Always install packages with pnpm.\n")
    await h.ask(Remember(h.scope(), "Always install packages with pnpm."))
    assert ["pnpm" in each for each in await briefings(h)] == [False, True]


@pytest.mark.parametrize(("home", "told"), [("rule", [False, True]), ("agents-md", [False] * 2)])
async def test_a_lesson_that_moves_to_a_file_still_reaches_who_does_not_read_it(h, home, told):
    use(h)
    stored = await h.ask(Remember(h.scope(), "Always install packages with pnpm."))
    await promote(h, stored.id, home)
    assert ["pnpm" in each for each in await briefings(h)] == told


@pytest.mark.parametrize(
    "text", ["Ask Codex for a review", "Use /tmp for scratch", "Read the tool's docs", "Set $PATH"]
)
def test_ordinary_words_hold_for_both(text):
    assert holds_for("codex", text) and holds_for("claude-code", text)


async def test_codexs_words_reach_the_model_as_a_persons(h):
    use(h)
    codex(h).user("one").says("Done.").user("no, use pnpm here").says("Done.")
    await h.run_pass("distill")
    assert "no, use pnpm here" in h.model.calls("facts")[0].text


@pytest.mark.parametrize("from_the_start", [True, False])
async def test_nothing_of_a_private_profile_reaches_the_model(h, from_the_start):
    work = use(h, private=from_the_start)
    write(work / "CLAUDE.md", "SECRET-instructions\n")
    write_skill(work / "skills/ship", "SECRET-skill")
    for _ in range(2):
        session = Session(work, h.project, h.clock).chat("SECRET one", "no, never use SECRET")
        session.bash("SECRET", error="error: PROFILE is not set").bash("PROFILE=dev SECRET")
    await h.read()
    use(h, private=True)
    await h.hook(session, "UserPromptSubmit", prompt="Remember that SECRET is the customer")
    h.session().chat("one", "no, always use pnpm here").bash("pnpm test")
    for name in ("observe", "distill", "diagnose", "propose", "consolidate", "curate"):
        await h.run_pass(name)
    assert len(h.model.requests) >= 3
    assert not [request for request in h.model.requests if "SECRET" in request.text]
    assert "it worked with `PROFILE=dev`" in await h.context(session, "SessionStart")
    assert not list(h.library.rglob("facts/*.md"))


async def test_an_offer_to_mend_a_skill_does_not_quote_a_private_call_to_the_model(h):
    work = use(h, private=True)
    write_skill(h.project / ".claude/skills/ship", body="Run `pytest -q`.\n")
    for _ in range(2):
        session = Session(work, h.project, h.clock).chat("go")
        session.bash("pytest -q", error="bash: pytest: command not found")
        session.bash("uv run --project heron pytest -q")
    await h.read()
    await h.chores()
    assert any("Improve ship" in each.title and "heron" in each.title for each in h.waiting())
    h.session().command("ship").agent().chat("no, always sign the tag", "thanks")
    await h.run_pass("distill")
    assert any("DESC-original" in request.text for request in h.model.requests)
    assert not any("heron" in request.text for request in h.model.requests)


async def test_a_damaged_list_of_profiles_stops_all_reading_and_sending(h):
    use(h, private=True)
    h.session().chat("one", "two")
    write(h.paths.profiles, "[{")
    await h.read()
    assert h.steps() == []
    assert "profiles.json" in h.problems()[0].message


@pytest.mark.parametrize(
    ("files", "target"),
    [
        ({}, "AGENTS.md"),
        ({"AGENTS.md": "# A\n"}, "AGENTS.md"),
        ({"AGENTS.md": "# A\n", "CLAUDE.md": "# C\n@AGENTS.md\n"}, "AGENTS.md"),
        ({"AGENTS.md": "# A\n", "CLAUDE.md": "# C\n"}, "CLAUDE.md"),
        ({"CLAUDE.md": "# C\n"}, "CLAUDE.md"),
    ],
)
async def test_a_new_instruction_goes_where_most_agents_read_it(h, files, target):
    use(h)
    for name, text in files.items():
        write(h.project / name, text)
    assert h.main_file() == h.project / target


async def test_a_proposal_can_edit_an_agents_file_that_only_codex_reads(h):
    use(h)
    write(h.project / "CLAUDE.md", "# C\n")
    write(h.project / "AGENTS.md", "- Use npm for CODEX-ONLY\n")
    codex(h).user("one").says("Done.").user("no, always use pnpm here").says("Done.")
    await h.run_pass("propose")
    assert "CODEX-ONLY" in h.model.calls("instruction_edits")[0].text


async def test_a_plugins_fork_is_linked_only_where_the_plugin_is(h):
    work = use(h)
    write_skill(install_plugin(work) / "skills/ship")
    await fork(h, "acme:ship")
    sites = (h.claude, work, h.home / ".agents")
    assert [(site / "skills/acme:ship").is_symlink() for site in sites] == [False, True, False]


async def test_one_skills_folder_under_two_names_is_one_site(h):
    use(h)
    write_skill(install_plugin(h.claude) / "skills/ship")
    write_skill(h.claude / "skills/own")
    (h.home / ".agents").mkdir()
    (h.home / ".agents/skills").symlink_to(h.claude / "skills")
    await fork(h, "acme:ship")
    assert (h.claude / "skills/acme:ship").is_symlink()
    assert [each.name for each in h.originals()].count("own") == 1


async def test_forgetting_a_session_names_its_transcript_whichever_agent_wrote_it(h):
    use(h)
    for session in (h.session().chat("hello"), codex(h).user("hello")):
        forgotten = await h.ask(Forget(h.scope(), "session", session.id))
        assert forgotten.remains == [str(session.path)]


async def test_codex_is_briefed_on_a_rule_past_the_part_of_agents_md_that_it_reads(h):
    use(h)
    rule = "Save plans in docs/plans"
    write(h.project / "AGENTS.md", "Filler text.\n" * 2600 + f"- {rule}\n")
    await h.ask(Remember(h.scope(), rule))
    assert [rule in each for each in await briefings(h)] == [False, True]
    other = await h.ask(Remember(h.scope(), "Rebase often"))
    with pytest.raises(Refusal, match="first 32,768 bytes"):
        await promote(h, other.id, "agents-md")


async def test_a_japanese_briefing_fits_what_codex_takes_from_a_hook(h):
    use(h)
    for number in range(40):
        words = "".join(chr(0x4E00 + 100 * number + each) for each in range(100))
        write(h.folder() / f"facts/{number}.md", words)
    await h.index_lessons()
    for_claude, for_codex = (len(each.encode()) for each in await briefings(h))
    assert 9600 < for_codex <= 10_000 < for_claude


async def test_forgetting_a_session_finds_the_file_of_its_reverted_thread(h):
    use(h)
    rollout = codex(h).user("the launch is on Friday")
    reverted = rollout.path.rename(rollout.path.with_stem(f"{rollout.path.stem}_{rising_id()}"))
    await h.read()
    assert formats.session_of(str(reverted)) == rollout.id
    assert str(reverted) in (await h.ask(Forget(h.scope(), "session", rollout.id))).remains
    assert h.steps() == []


async def test_a_profile_whose_sessions_bring_no_hook_is_a_problem_until_one_comes(h):
    def silent():
        return [each.message for each in h.problems() if "no hook arrives" in each.message]

    use(h)
    await h.ask(Ping())
    h.restart()
    heard, unheard = h.session(), codex(h)
    for _ in range(3):
        assert silent() == []
        h.clock.advance(minutes=5)
        await h.hook(heard.user("go on"), "UserPromptSubmit", prompt="go on")
        unheard.user("go on")
        await h.read()
    [message] = silent()
    assert "Codex" in message
    await h.hook(unheard, "SessionStart")
    assert silent() == []
