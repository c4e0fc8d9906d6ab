"""Each command works on every kind of item, or says why it cannot."""

import pytest

from learnctl_learning.items import ItemId
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.guards import AddGuard
from learnctl_protocol.messages.lessons import Lessons
from learnctl_protocol.messages.outcomes import Why
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.review import PromoteTo
from learnctl_protocol.messages.search import Search
from learnctl_protocol.messages.status import Status
from learnctl_protocol.messages.team import DecideShared, Share
from tests.support.sandbox import write
from tests.support.skills import write_skill

KINDS = ("lesson", "mistake", "guard", "draft", "shared", "skill")
each_kind = pytest.mark.parametrize("kind", KINDS)


async def make(h, kind):
    """An item that has the word `zanzibar`. Returns what `why` says of it."""
    if kind == "lesson":
        await h.ask(Remember(h.scope(), "Deploy to zanzibar first"))
    elif kind == "mistake":
        for _ in range(2):
            h.session().user("go").bash(
                "make zanzibar", error="make: *** No rule to make target 'zanzibar'.  Stop."
            )
    elif kind == "guard":
        await h.ask(AddGuard(h.scope(), command=["npm install"], message="Ask zanzibar."))
    elif kind == "draft":
        text = "---\ntype: learning\nstatus: draft\n---\n# Caches\n## Lesson\nWarm zanzibar.\n"
        write(h.project / ".learnings/caches.md", text)
    elif kind == "shared":
        write(h.project / ".learnctl/rule.md", "---\nkind: fact\n---\nAsk in zanzibar.\n")
        await h.ask(DecideShared(h.scope(), True, []))
    else:
        write_skill(h.library / "global/skills/ship", "zanzibar")
    return await h.ask(Why(h.scope(), "ZANZIBAR"))


async def found(h):
    hits = (await h.ask(Search(h.scope(), "zanzibar"))).hits
    return [hit.id for hit in hits if hit.kind != "turn" and "rejected" not in hit.label]


@each_kind
def test_an_id_tells_its_kind(kind):
    name = "fix-0123abcd" if kind == "mistake" else "fix-lint-first"
    item = ItemId.of(kind, "p", name)
    assert (item.kind, item.name) == (kind, name)


@each_kind
async def test_it_is_found_by_its_words_and_by_its_id(h, kind):
    item = await make(h, kind)
    assert (await h.ask(Why(h.scope(), item.id))).text == item.text
    assert await found(h) == [item.id]


@each_kind
async def test_it_is_archived_and_brought_back(h, kind):
    item = await make(h, kind)
    await h.ask(PromoteTo(h.scope(), item.id, "archive", dry_run=False))
    assert await found(h) == []
    await h.undo()
    assert (await h.ask(Why(h.scope(), item.id))).why_not == item.why_not


@each_kind
async def test_it_is_reworded_or_the_person_is_told_where_to(h, kind):
    request = Remember(h.scope(), "Other words.", (await make(h, kind)).id)
    if kind in ("shared", "skill"):
        with pytest.raises(Refusal, match=r"\.learnctl/rule\.md|cannot be reworded"):
            await h.ask(request)
    else:
        assert (await h.ask(Why(h.scope(), (await h.ask(request)).id))).text == "Other words."


@each_kind
async def test_it_is_forgotten_or_the_person_is_told_why_not(h, kind):
    request = Forget(h.scope(), "id", (await make(h, kind)).id, dry_run=False)
    if kind in ("shared", "skill"):
        with pytest.raises(Refusal, match=r"\.learnctl/rule\.md|cannot be forgotten"):
            await h.ask(request)
    else:
        assert ((await h.ask(request)).forgotten, await found(h)) == (True, [])


async def test_a_forgotten_mistake_is_not_briefed_from_its_shared_copy_and_the_file_is_named(h):
    item = await make(h, "mistake")
    (shared,) = (await h.ask(Share(h.scope(), [item.id]))).items
    gone = await h.ask(Forget(h.scope(), "id", item.id, dry_run=False))
    assert str(h.project / shared.path) in gone.remains
    assert "zanzibar" not in await h.briefing()


async def test_a_teammate_sees_what_waits_and_then_what_was_accepted(h):
    write(h.project / ".learnctl/rule.md", "---\nkind: fact\n---\nUse pnpm.\n")
    assert (await h.ask(Status(h.scope()))).waiting == 1
    await h.ask(DecideShared(h.scope(), True, []))
    assert [(row.text, row.why_not) for row in (await h.ask(Lessons(h.scope()))).shared] == [
        ("Use pnpm.", "")
    ]
