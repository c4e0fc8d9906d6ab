"""A rule that reaches an instruction file takes its copies with it."""

from learnctl_protocol.messages.review import PromoteTo
from tests.support.review import approve, instruction_edit, leave_draft, listed, undo
from tests.support.sandbox import write
from tests.support.skills import improve, overlay, write_skill

RULE = "Save plans in docs/plans."


def instinct(h, name, action=RULE, project=None):
    head = f"---\nid: {name}\ntrigger: when planning\nconfidence: 0.7\n---\n"
    write(h.folder(project) / f"instincts/{name}.md", f"{head}\n## Action\n{action}\n")


async def proposed(h, text=RULE):
    said = f"from now on, {text}"
    h.model.answer("instruction_edits", [instruction_edit(text, said)])
    h.session().chat("plan it", said)
    await h.run_pass("propose")


async def test_copies_retire_in_the_same_operation_and_come_back_on_undo(h):
    write_skill(h.claude / "skills/plan")
    improve(h, "plan", RULE, h.project_id)
    instinct(h, "plans")
    instinct(h, "opposite", "Never save plans in docs/plans.")
    instinct(h, "everywhere", project="global")
    await proposed(h)
    leave_draft(h.project, lesson=RULE)
    before = [each.title for each in await listed(h)]

    done = await approve(h, 1)
    assert "Archived plans, as CLAUDE.md now says it." in done.message
    assert set(h.lessons()) == {"opposite", "everywhere"}
    assert [each.title for each in await listed(h)] == ["Remove from plan: From use"]

    await undo(h, done.operation)
    assert "plans" in h.lessons()
    assert [each.title for each in await listed(h)] == before[1:]


async def test_the_addition_goes_only_once_that_is_approved(h):
    write_skill(h.claude / "skills/plan")
    improve(h, "plan", RULE, h.project_id)
    leave_draft(h.project, "plans", lesson=RULE)
    (draft,) = await listed(h)
    await h.ask(PromoteTo(h.scope(), draft.item, "rule", dry_run=False))
    assert RULE in await overlay(h, "plan")
    await approve(h)
    assert await overlay(h, "plan") == ""


async def test_an_edit_that_needs_no_review_retires_them_too(h):
    h.configure(autonomy="full", projects={str(h.project): {"allow_instruction_edits": True}})
    instinct(h, "plans")
    await proposed(h)
    assert (RULE in (h.project / "CLAUDE.md").read_text(), h.lessons()) == (True, {})
