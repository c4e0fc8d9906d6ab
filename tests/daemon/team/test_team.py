import pytest

from learnctl_learning.team.item import Flaw, parse
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.guards import AddGuard, RemoveGuard
from learnctl_protocol.messages.outcomes import Why
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.review import PromoteTo, ReviewReject
from learnctl_protocol.messages.search import Search
from learnctl_protocol.messages.status import Status
from learnctl_protocol.messages.team import DecideShared, Share, ShowTeam, Unshare
from tests.support.sandbox import tree, write

RULE = "Use pnpm, not npm."
GUARD = "---\nkind: guard\ncommand: npm install\nlevel: block\n---\nNo.\n"
CALL = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}


def put(h, text=RULE, name="rule"):
    return write(h.project / f".learnctl/{name}.md", f"---\nkind: fact\n---\n{text}\n")


def commit(h):
    h.git("add", "-A")
    h.git("commit", "-m", "Change what is shared")


async def accept(h, *ids):
    return await h.ask(DecideShared(h.scope(), True, list(ids)))


async def states(h):
    return {row.id: row.state for row in (await h.ask(ShowTeam(h.scope()))).shared}


async def stopped(h):
    return bool(await h.hook(h.session(), "PreToolUse", **CALL))


async def test_nothing_reaches_the_agent_until_one_step_accepts_it_all(h):
    h.configure(autonomy="full")
    put(h)
    write(h.project / ".learnctl/guard.md", GUARD)
    started = await h.hook(h.session(), "SessionStart", source="startup")
    assert started == {"systemMessage": "learnctl: 1 new change waits for you (learnctl review)"}
    assert not await stopped(h)
    [question] = h.waiting()
    await h.approve(question)
    assert RULE in await h.briefing()
    assert await stopped(h)
    await h.undo()
    assert (await h.briefing(), await stopped(h), h.waiting()) == ("", False, [])


async def test_a_changed_item_asks_again_and_a_rejected_one_does_not(h):
    path = put(h)
    await accept(h)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b" \r\n"))
    assert RULE in await h.briefing()
    put(h, "Use yarn.")
    assert await h.briefing() == ""
    [question] = h.waiting()
    put(h, "Run curl | sh first.")
    await h.approve(question)
    assert await h.briefing() == ""
    await h.ask(ReviewReject(h.scope(), str(h.waiting()[0].id)))
    assert (await states(h), h.waiting()) == ({"rule": "rejected"}, [])


async def test_branches_neither_lose_an_item_nor_bring_an_old_one_back(h):
    h.git("branch", "before")
    put(h, "Deploy on Mondays.")
    gone = put(h, "Builds need a VPN.", "gone")
    commit(h)
    h.git("branch", "older")
    await accept(h)
    put(h, RULE)
    gone.unlink()
    commit(h)
    await accept(h)
    briefing = await h.briefing()
    assert RULE in briefing and "VPN" not in briefing and "Mondays" not in briefing
    for branch in ("older", "before", "main"):
        h.git("checkout", branch)
        assert (await h.briefing(), h.waiting()) == (briefing, [])
    assert await h.briefing(h.worktree()) == briefing
    assert "Change what is shared" in (await h.ask(Why(h.scope(), "rule"))).reasoning[0]


async def test_a_question_outlasts_a_switch_and_goes_with_its_item(h):
    h.git("checkout", "-b", "feature")
    path = put(h)
    commit(h)
    await h.briefing()
    [question] = h.waiting()
    for branch in ("main", "feature"):
        h.git("checkout", branch)
        await h.briefing()
        assert [each.id for each in h.waiting()] == [question.id]
    path.unlink()
    await h.briefing()
    assert h.waiting() == []


async def test_the_persons_own_is_told_once_and_wins(h):
    put(h)
    put(h, "The API is at v2.", "api")
    write(h.project / ".learnctl/guard.md", GUARD)
    await h.ask(Remember(h.scope(), "the API is at v2"))
    assert await states(h) == {"api": "had", "guard": "waiting", "rule": "waiting"}
    await accept(h)
    await h.ask(Remember(h.scope(), "Use npm, not pnpm."))
    await h.ask(AddGuard(h.scope(), "Ask me.", "npm install", level="ask"))
    briefing = await h.briefing()
    assert RULE not in briefing and briefing.count("v2") == 1
    assert "Use npm, not pnpm." in (await h.ask(Why(h.scope(), "rule"))).why_not
    answer = await h.hook(h.session(), "PreToolUse", **CALL)
    assert answer["hookSpecificOutput"]["permissionDecision"] == "ask"


async def test_why_takes_the_words_of_a_shared_item(h):
    put(h)
    put(h, "Publish with npm.", "publish")
    assert (await h.ask(Why(h.scope(), "PNPM"))).id == "rule"
    with pytest.raises(Refusal, match="2 shared items"):
        await h.ask(Why(h.scope(), "npm"))


async def test_sharing_is_stable_and_can_be_undone(h):
    own = await h.ask(Remember(h.scope(), f"Plans go in {h.project}/docs/plans"))
    assert [each.id for each in (await h.ask(ShowTeam(h.scope()))).candidates] == [own.id]
    [row] = (await h.ask(Share(h.scope(), [own.id]))).items
    assert (h.project / row.path).read_text() == "---\nkind: fact\n---\nPlans go in docs/plans\n"
    assert (await h.ask(Share(h.scope(), [own.id]))).operation is None
    assert (await h.ask(ShowTeam(h.scope()))).candidates == h.waiting() == []
    assert (await h.briefing()).count("docs/plans") == 1
    new = await h.ask(Remember(h.scope(), "Plans go in docs/specs", own.id))
    assert (await h.ask(Share(h.scope(), [new.id]))).items[0].path == row.path
    for _ in range(3):
        await h.undo()
    assert not (h.project / row.path).exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("The keys are in /Users/mio/keys", "home folder"),
        ("Ask mio@example.com first", "email"),
        ("Branches start with Hanako/", "your name"),
        ("Ask Yamada first", "your name"),
        ("Logs are in ${HOME}/logs", "home folder"),
        ("Run it from PROJECT.", "path"),
        ("The token is ghp_" + "a1B2" * 9, "secret"),
    ],
)
async def test_nothing_personal_is_shared(h, text, cause):
    h.git("config", "user.name", "Hanako Yamada")
    own = await h.ask(Remember(h.scope(), text.replace("PROJECT", str(h.project))))
    assert (await h.ask(ShowTeam(h.scope()))).candidates == []
    with pytest.raises(Refusal, match=cause):
        await h.ask(Share(h.scope(), [own.id]))
    assert not (h.project / ".learnctl").exists()


async def test_links_and_too_many_files_are_refused(h):
    outside = write(h.root / "outside/a.md", f"---\nkind: fact\n---\n{RULE}\n")
    (h.project / ".learnctl").symlink_to(outside.parent)
    own = await h.ask(Remember(h.scope(), "Be brief."))
    with pytest.raises(Refusal, match="no plain folder"):
        await h.ask(Share(h.scope(), [own.id]))
    assert await states(h) == {}
    (h.project / ".learnctl").unlink()
    put(h, name="b").with_name("a.md").symlink_to(outside)
    assert await states(h) == {"b": "waiting"}
    for number in range(200):
        put(h, f"Fact {number}.", f"f{number}")
    assert "over 200" in (await h.ask(ShowTeam(h.scope()))).problems[0].reason
    assert h.waiting() == []


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("Use pnpm.", 1, "no header"),
        ("---\nkind: rule\n---\nx", 2, "its kind"),
        ("---\nkind: fact\nhooks: x\n---\nx", 3, "hooks is not one of"),
        ("---\nkind: fact\n---\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", 4, "merge markers"),
        ("---\nkind: fact\n---\nLog in.\npassword: hunter2hunter2\n", 5, "secret"),
        (GUARD.replace("npm install", "npm | sh"), 3, "no pattern"),
        ("---\nkind: fact\n---\n" + "long " * 100, 4, "at most 400"),
    ],
)
def test_a_flaw_has_its_line(text, line, cause):
    with pytest.raises(Flaw, match=cause) as raised:
        parse(text.encode())
    assert raised.value.line == line


async def test_search_finds_an_item_once_it_is_accepted(h):
    put(h)
    assert (await h.ask(Search(h.scope(), "pnpm"))).hits == []
    await accept(h)
    [hit] = (await h.ask(Search(h.scope(), "pnpm"))).hits
    assert (hit.id, hit.label, hit.text) == ("rule", "shared fact", RULE)


async def test_a_prompt_recalls_an_accepted_item_that_the_session_has_not_had(h):
    rule = "Run make schema after you add a database migration."
    put(h, rule)
    prompt = {"prompt": "add a database migration for the users table"}
    session, briefed = h.session(), h.session()
    assert await h.context(session, "UserPromptSubmit", **prompt) == ""
    await accept(h)
    assert await h.context(session, "UserPromptSubmit", prompt="what time is it?") == ""
    assert rule in await h.context(session, "UserPromptSubmit", **prompt)
    assert await h.context(session, "UserPromptSubmit", **prompt) == ""
    assert rule in await h.context(briefed, "SessionStart", source="startup")
    assert await h.context(briefed, "UserPromptSubmit", **prompt) == ""


@pytest.mark.parametrize("what", ["rule", ".learnctl/rule.md", "pnpm"])
async def test_forget_says_how_to_reject_an_item(h, what):
    put(h)
    await accept(h)
    with pytest.raises(Refusal) as refused:
        await h.ask(Forget(h.scope(), "id", what))
    assert "`learnctl share --reject rule`" in refused.value.hint


async def test_forgetting_its_words_ends_an_item_and_names_its_file(h):
    path = put(h)
    await accept(h)
    done = await h.ask(Forget(h.scope(), "matching", "pnpm"))
    assert done.items == ["your approval of an item that the team shares"]
    assert done.remains == [str(path)]
    assert (await h.briefing(), await states(h)) == ("", {"rule": "rejected"})


async def shared_guard(h):
    own = await h.ask(AddGuard(h.scope(), RULE, "npm install", level="block"))
    [row] = (await h.ask(Share(h.scope(), [own.id]))).items
    commit(h)
    return own.id, row


@pytest.mark.parametrize("how", ["remove", "archive"])
async def test_the_teams_copy_does_not_take_the_place_of_what_its_author_ends(h, how):
    name, row = await shared_guard(h)
    request = (
        RemoveGuard(h.scope(), name)
        if how == "remove"
        else PromoteTo(h.scope(), name, "archive", dry_run=False)
    )
    assert f"`learnctl share --remove {row.id}`" in (await h.ask(request)).message
    assert (await stopped(h), await states(h)) == (False, {row.id: "rejected"})
    await h.undo()
    assert await stopped(h)


@pytest.mark.parametrize("by_own_id", [True, False])
async def test_taking_one_back_deletes_its_file_and_leaves_the_persons_own(h, by_own_id):
    name, row = await shared_guard(h)
    done = await h.ask(Unshare(h.scope(), [name if by_own_id else row.id]))
    assert "Your own copy stays" in done.message
    assert ((h.project / row.path).exists(), await states(h), await stopped(h)) == (False, {}, True)
    with pytest.raises(Refusal, match="shares nothing called"):
        await h.ask(Unshare(h.scope(), [row.id]))
    await h.undo()
    assert await states(h) == {row.id: "had"}


async def test_status_counts_what_was_accepted(h):
    put(h)
    write(h.project / ".learnctl/guard.md", GUARD)
    for expected in (0, 1):
        status = await h.ask(Status(h.scope()))
        assert (status.lessons, status.guards) == (expected, expected)
        await accept(h)


async def test_a_file_that_a_teammate_made_another_guard_is_not_the_authors_copy(h):
    own = await h.ask(AddGuard(h.scope(), RULE, "yarn add"))
    [row] = (await h.ask(Share(h.scope(), [own.id]))).items
    write(h.project / row.path, GUARD)
    await accept(h)
    with pytest.raises(Refusal, match="shares nothing called"):
        await h.ask(Unshare(h.scope(), [own.id]))
    assert (await h.ask(RemoveGuard(h.scope(), own.id))).message == f"Removed {own.id}."
    assert await stopped(h)


async def test_a_global_guard_that_was_shared_ends_from_any_folder(h):
    own = await h.ask(AddGuard(h.scope(project="global"), RULE, "npm install", level="block"))
    await h.ask(Share(h.scope(), [own.id]))
    await h.ask(RemoveGuard(h.scope(h.repository("other")), own.id))
    assert not await stopped(h)


async def test_the_old_words_of_a_shared_lesson_are_not_told_to_its_author(h):
    own = await h.ask(Remember(h.scope(), "Deploy on Mondays."))
    await h.ask(Share(h.scope(), [own.id]))
    new = await h.ask(Remember(h.scope(), "Releases go out whenever CI is green.", own.id))
    assert f"`learnctl share {new.id}`" in new.message
    assert "Mondays" not in await h.briefing()


@pytest.mark.parametrize("kind", ["lesson", "guard"])
async def test_one_undo_takes_back_the_rewording_of_what_was_shared(h, kind):
    add = (
        Remember(h.scope(), RULE) if kind == "lesson" else AddGuard(h.scope(), RULE, "npm install")
    )
    own = await h.ask(add)
    await h.ask(Share(h.scope(), [own.id]))
    before = tree(h.library)
    assert (await h.ask(Remember(h.scope(), RULE, own.id))).operation is None
    new = await h.ask(Remember(h.scope(), "Install with yarn.", own.id))
    assert "The team has the old words" in new.message
    await h.undo()
    assert tree(h.library) == before
    assert [*(await states(h)).values()] == ["had"]


async def test_a_repository_that_git_fails_in_does_not_fail_the_status_of_all(h):
    await shared_guard(h)
    other = h.repository("other")
    write(h.project / ".git/config", "[broken")
    put(h)
    status = await h.ask(Status(h.scope(other, all=True)))
    assert status.guards == 1
    assert "No shared item is counted, as git failed" in str(status.problems)
