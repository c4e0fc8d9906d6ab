"""`propose`: recent work against the project's instructions."""

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.review import ReviewEdit, ReviewRenew, ReviewRetarget
from tests.support.model import prompt_of
from tests.support.review import approve, instruction_edit, listed, reject, show, undo
from tests.support.sandbox import write

OLD = "# App\n\n## Tools\n\n- Install with npm.\n\n## Style\n\n- Be brief.\n"
SAID = "from now on install with pnpm, never npm"
PNPM = instruction_edit("Install with pnpm.", SAID, replaces="- Install with npm.")
LOCK = instruction_edit("Commit the pnpm lock file.", SAID, section="Tools")


@pytest.fixture
def rules(h):
    return write(h.project / "CLAUDE.md", OLD)


async def propose(h, *edits):
    h.model.answer("instruction_edits", list(edits))
    h.session().chat("add a package", SAID)
    return await h.run_pass("propose")


async def test_at_full_autonomy_an_edit_waits_with_its_evidence_and_diff(h, rules):
    h.configure(autonomy="full")
    await propose(h, PNPM)
    assert "- Be brief." in prompt_of(h.model.calls()[0].body)
    shown = await show(h)
    assert "-- Install with npm.\n+- Install with pnpm.\n" in shown.diff
    assert ([quote.quote for quote in shown.evidence], rules.read_text()) == ([SAID], OLD)
    await approve(h)
    assert rules.read_text() == OLD.replace("with npm", "with pnpm")


async def test_a_project_that_allows_it_is_edited_at_once_and_an_undo_sticks(h, rules):
    h.configure(autonomy="full", projects={str(h.project): {"allow_instruction_edits": True}})
    await propose(h, PNPM)
    assert rules.read_text() == OLD.replace("with npm", "with pnpm")
    await undo(h)
    await propose(h, PNPM)
    assert (rules.read_text(), await listed(h)) == (OLD, [])


async def test_taking_away_a_line_that_the_person_did_not_speak_of_always_waits(h, rules):
    h.configure(autonomy="full", projects={str(h.project): {"allow_instruction_edits": True}})
    await propose(h, instruction_edit("", SAID, replaces="- Be brief."))
    assert (rules.read_text(), "takes away" in (await show(h)).doubt) == (OLD, True)


async def test_edits_of_one_file_are_decided_and_undone_one_by_one(h, rules):
    await propose(h, PNPM, LOCK, instruction_edit("Never use npm.", SAID, section="Style"))
    first = await approve(h, 1)
    assert [each.state for each in await listed(h)] == ["waiting", "waiting"]
    await reject(h, 3)
    await approve(h, 2)
    assert rules.read_text() == OLD.replace("npm.\n", "pnpm.\n- Commit the pnpm lock file.\n")
    await undo(h, first.operation)
    assert rules.read_text() == OLD.replace("npm.\n", "npm.\n- Commit the pnpm lock file.\n")


async def test_retargeting_and_back_keeps_the_section(h, rules):
    await propose(h, LOCK)
    before = (await show(h)).diff
    for home in ("rule", "memory", "claude-md"):
        shown = await h.ask(ReviewRetarget(h.scope(), "1", home))
    assert shown.diff == before


async def test_a_rejected_edit_is_not_filed_again_and_the_model_is_told_of_it(h, rules):
    await propose(h, LOCK)
    await reject(h)
    await propose(h, LOCK)
    assert await listed(h) == []
    assert "Commit the pnpm lock file." in prompt_of(h.model.calls()[1].body)


async def test_a_stale_edit_is_renewed_only_on_request(h, rules):
    await propose(h, PNPM)
    write(rules, OLD + "- By hand.\n")
    assert "review renew 1" in (await show(h)).problem
    with pytest.raises(Refusal, match="has changed since"):
        await approve(h)
    await h.ask(ReviewRenew(h.scope(), "1"))
    await approve(h)
    assert rules.read_text() == OLD.replace("with npm", "with pnpm") + "- By hand.\n"


async def test_a_new_instruction_can_be_reworded_and_sent_elsewhere(h, rules):
    await propose(h, LOCK)
    await h.ask(ReviewEdit(h.scope(), "1", "ロックファイルもコミットする。"))
    await approve(h, to="memory")
    assert "ロックファイルもコミットする。" in await h.briefing()
    assert rules.read_text() == OLD


@pytest.mark.parametrize(
    "fault",
    [
        {"quotes": ["nobody said this"]},
        {"file": "../CLAUDE.md"},
        {"file": "README.md"},
        {"replaces": "- Install with yarn."},
        {"replaces": "", "text": "Be brief."},
        {"text": "long " * 200},
    ],
    ids=str,
)
async def test_an_edit_that_fails_a_check_is_dropped(h, rules, fault):
    result = await propose(h, PNPM | fault)
    assert (result.report, await listed(h)) == (["Dropped 1 edit that failed the checks."], [])


async def test_work_with_no_bearing_on_the_instructions_costs_no_call(h, rules):
    h.session().chat("add a button", "thanks")
    assert ((await h.run_pass("propose")).reason, h.model.calls()) == ("nothing_new", [])


async def test_turns_are_sent_once(h, rules):
    await propose(h)
    assert ((await h.run_pass("propose")).reason, len(h.model.calls())) == ("nothing_new", 1)


async def test_a_project_that_uses_agents_md_is_offered_no_claude_md(h):
    write(h.project / "AGENTS.md", OLD)
    await propose(h, LOCK, LOCK | {"file": "AGENTS.md"})
    assert (await show(h)).paths == [str(h.project / "AGENTS.md")]
