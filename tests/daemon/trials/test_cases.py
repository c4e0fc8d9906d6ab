"""Where cases come from and go, and what is said when there can be no trial."""

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.evolve import Evolve
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.skills import AdoptSkill, ArchiveSkill, RestoreSkill
from learnctl_protocol.messages.trials import Try
from tests.support import scout
from tests.support.review import approve, show
from tests.support.sandbox import write
from tests.support.skills import overlay
from tests.support.trials import HELPS, WELL, WRONG, prepare


def suite(h):
    return sorted(p.parent.name[:-7] for p in h.library.glob("**/cases/*/*/prompt.md"))


def old_claude(h):
    program = write(h.root / "claude", "#!/bin/sh\necho '2.1.200 (Claude Code)'\n")
    program.chmod(0o755)
    return {"claude_path": str(program)}


async def test_cases_come_with_the_change_and_outlast_its_adoption(h):
    prepare(h, HELPS, WRONG, WELL, WRONG | {"request": "something that nobody asked"})
    await h.run_pass("scout")
    shown = await show(h)
    assert shown.cases[0].endswith(": “/ship” The agent runs, in this order: make smoke")
    assert (len(shown.cases), "graders" in shown.diff, suite(h)) == (2, False, [])
    await approve(h)
    await h.ask(AdoptSkill(h.scope(), "ship"))
    assert suite(h) == ["went-well", "went-wrong"]


async def test_a_learned_skill_takes_its_cases_into_the_archive_and_back(h):
    case = WRONG | {"request": "the keys have leaked", "expects": ["systemctl restart"]}
    scout.answer(h.model, scout.creation(cases=[case]))
    scout.dictated(h).bash("systemctl restart workers")
    await h.run_pass("scout")
    await approve(h)
    await h.ask(ArchiveSkill(h.scope(), "rotate-keys"))
    assert not (h.folder() / "cases").exists()
    await h.ask(RestoreSkill(h.scope(), "rotate-keys"))
    assert len([*h.folder().glob("cases/rotate-keys/*/prompt.md")]) == 1


async def test_the_scout_is_shown_a_use_that_went_well(h):
    h.session().command("ship", "the docs site").bash("git push").agent("Pushed.").chat("thanks")
    prepare(h, HELPS, WELL | {"request": "/ship the docs site"})
    await h.run_pass("scout")
    assert "/ship the docs site" in scout.prompts(h.model)[0]
    assert "“/ship the docs site”" in (await show(h)).cases[0]


async def test_evolve_makes_no_case_of_a_trigger_which_nobody_typed(h):
    for name in ("lint", "build"):
        scout.instinct(h.folder(), name, 0.7)
    scout.group_all(h.model)
    case = WRONG | {"request": "when lint comes up", "expects": ["Do lint"]}
    new = {"candidate": 1, "name": "job", "description": "Job", "steps": ["Do lint."]}
    h.model.answer("skill_updates", {"new_skills": [new | {"cases": [case]}]})
    await h.ask(Evolve(h.scope(), generate=True))
    assert (await show(h)).cases == []


async def test_a_forgotten_session_takes_its_cases_along(h):
    _, session = prepare(h, HELPS, WRONG)
    await h.run_pass("scout")
    await approve(h)
    await h.ask(Forget(h.scope(), "session", session.id))
    assert list(h.library.glob("**/cases/**/*.md")) == []


@pytest.mark.parametrize(
    ("cases", "backend", "said"),
    [
        ([], lambda h: {}, "ship has no cases"),
        ([WRONG], lambda h: {"backend": "none"}, "No backend is chosen"),
        (
            [WRONG],
            lambda h: {"claude_path": str(h.root / "none")},
            "There is no .*: set model.claude_path",
        ),
        ([WRONG], old_claude, "is 2.1.200: run `claude update`"),
    ],
)
async def test_with_no_way_to_try_it_review_works_as_before(h, cases, backend, said):
    prepare(h, HELPS, *cases)
    await h.run_pass("scout")
    h.configure(model=backend(h))
    spent = h.spent()
    with pytest.raises(Refusal, match=said):
        await h.ask(Try(h.scope(), "1", of_proposal=True))
    await approve(h)
    assert (HELPS in await overlay(h, "ship"), h.spent()) == (True, spent)


async def test_at_full_autonomy_a_change_that_cannot_be_tried_applies_and_says_so(h):
    h.configure(autonomy="full", model=old_claude(h))
    prepare(h, HELPS, WRONG)
    assert "was not tried. A trial needs" in (await h.run_pass("scout")).report[0]
    assert HELPS in await overlay(h, "ship")


async def test_the_background_pass_is_off_until_it_is_switched_on(h):
    h.known_project()
    h.configure(schedule="auto")
    assert "trial" not in {run.name for run in await h.tick()}
    h.configure(passes={"trial": True})
    assert "trial" in {run.name for run in await h.tick()}
