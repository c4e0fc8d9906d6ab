import sqlite3
from contextlib import closing

import anyio
import pytest
from msgspec import msgpack

from learnctl_daemon.logs import log
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.history import History, Undo
from learnctl_protocol.messages.projects import RemoveProjects
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.review import PromoteTo
from learnctl_protocol.messages.status import Pause, Status
from learnctl_state.forgetting import in_transcripts
from tests.support.model import fact
from tests.support.review import approve, suggest
from tests.support.sandbox import tree, write
from tests.support.skills import fork, improve, states, write_skill

NAME = "zanzibar"
SAID = f"no, the client is {NAME}, never say so in commits"


def holding(h, word=NAME):
    """The files with a byte-for-byte copy, in any letter case."""
    return [str(path) for path, data in tree(h.paths.data).items() if word.encode() in data.lower()]


async def forget(h, by, what, **options):
    return await h.ask(Forget(h.scope(), by, what, **options))


async def learn(h, said=SAID):
    h.model.answer("facts", [fact(f"The client is {NAME}.", said, key="who the client is")])
    session = h.session().chat("write the notes", said, "thanks")
    await h.run_pass("distill")
    return session


async def everywhere(h, word):
    """Put a word in every kind of place."""
    h.model.answer("facts", [fact(f"The client is {word}.", f"the client is {word}")])
    session = h.session().chat("write the notes", f"no, the client is {word}")
    session.bash(f"mk {word}", error="mk: command not found").bash(f"sudo ./mk {word}")
    session.command("deploy", word).bash(f"cat {word}", error=f"cat: {word}: No such file")
    call = {"type": "tool_use", "id": "open", "name": "Bash", "input": {"command": f"ls {word}"}}
    session.record("assistant", [call])
    await h.run_pass("distill")
    undone = await h.ask(Remember(h.scope(), f"Bill {word.upper()} monthly"))
    await h.undo(undone.operation)
    write_skill(h.claude / "skills/deploy")
    await fork(h, "deploy")
    improve(h, "deploy", f"Tell {word} first.")
    write(h.folder() / "drafts/note.md", f"# A note\n\nAsk {word}.\n")
    log.info("test.said", words=word)
    write(h.paths.log.with_name("daemon.jsonl.2"), f'{{"event": "old", "detail": "{word}"}}\n')
    write(h.paths.data / "learnctl.db.corrupt-1", word)
    await h.briefing()
    await h.chores()


@pytest.mark.parametrize("word", [NAME, "極秘案件"])
async def test_no_byte_of_the_text_is_left(h, word):
    await h.ask(Remember(h.scope(), "Use uv."))
    await everywhere(h, word)
    assert h.waiting()
    assert len(holding(h, word)) >= 7
    reply = await forget(h, "matching", word.title())
    assert (reply.forgotten, holding(h, word)) == (True, [])
    assert [path.endswith(".jsonl") for path in reply.remains] == [True]
    assert (list(h.lessons()), await states(h)) == (["use-uv"], {"deploy": "active"})
    await h.read()
    await h.chores()
    assert holding(h, word) == []


async def test_every_table_is_swept_or_known_to_hold_no_words(h):
    """A row is planted in each table of the schema, so a new table is tested as it is added."""
    db = h.db
    exempt = {
        "calls",
        "projects",
        "folders",
        "checkouts",
        "lessons",
        "cues",
    }  # names, and the files' index
    labels = {"project", "session", "uuid", "kind", "state", "speaker", "channel", "outcome"}
    labels |= {"pass", "actor"}
    shaped = {
        **dict.fromkeys(("report", "folders"), f'["{NAME}"]'),
        **dict.fromkeys(("fingerprints", "rules_out"), "[]"),
        "suggestions": f'[{{"title": "{NAME}", "intent": {{}}}}]',
        "carry": f'{{"skill": "{NAME}"}}'.encode(),
        "tail": b"",
        "reason": "",
        "name": "x",
    }
    tables = db.column("SELECT name FROM sqlite_master WHERE type = 'table'")
    for table in {name for name in tables if not name.startswith("sqlite")} - exempt:
        columns = dict(db.run("SELECT name, type FROM pragma_table_info(?)", table))
        row = {
            name: shaped.get(name, NAME if kind in ("TEXT", "BLOB") and name not in labels else 1)
            for name, kind in columns.items()
        }
        blobs = [name for name, kind in columns.items() if kind == "BLOB" and row[name] == NAME]
        row |= dict.fromkeys(blobs, NAME.encode())
        if table == "transcripts":
            row |= {"path": str(h.session().raw(b"").path), "offset": 0}
        if table == "row_snapshots":
            row |= dict.fromkeys(("before", "after"), msgpack.encode({"text": NAME}))
        db.insert(table, **row)
    assert holding(h)
    await forget(h, "matching", NAME)
    assert [line for line in db.connection.iterdump() if NAME in line] == []
    assert holding(h) == []


async def test_a_lesson_goes_with_its_quotes_turns_and_history(h):
    await learn(h)
    await h.briefing()
    await forget(h, "id", "WHO-the-client-is")
    assert (holding(h), holding(h, "who-the-client"), await h.briefing()) == ([], [], "")
    with pytest.raises(Refusal, match="final"):
        await h.undo(1)


async def test_a_session_that_starts_meanwhile_leaves_no_copy(h, monkeypatch):
    await learn(h)
    told = []

    async def start_a_session():
        told.append(await h.briefing())

    h.whenever_work_pauses(start_a_session, monkeypatch)
    await forget(h, "id", "who-the-client-is")
    assert (NAME in told[0], told[-1], holding(h, "who-the-client")) == (True, "", [])


@pytest.mark.parametrize("text", ["paused", "178"])
async def test_a_pause_is_not_forgotten(h, text):
    await h.ask(Pause(1_789_000_000 - int(h.clock())))
    await forget(h, "matching", text)
    assert (await h.ask(Status(h.scope()))).paused_until == 1_789_000_000


async def test_a_short_remembered_fact_goes_with_its_prompt(h):
    session = h.session()
    await h.hook(session, "UserPromptSubmit", prompt=f"remember: {NAME}")
    session.chat(f"remember: {NAME}")
    await forget(h, "id", NAME)
    assert holding(h) == []


@pytest.mark.parametrize("purged", [False, True])
@pytest.mark.parametrize("by", ["id", "session", "matching"])
async def test_it_is_not_learned_again_even_with_a_new_database(h, by, purged):
    h.configure(backfill_days=365)
    session = await learn(h)
    if purged:
        h.clock.advance(days=91)
        await h.chores()
    await forget(h, by, {"id": "who-the-client-is", "session": session.id[:8]}.get(by, NAME))
    h.lose_database()
    await h.run_pass("distill")
    assert (h.lessons(), holding(h)) == ({}, [])


async def test_a_lesson_that_another_session_backs_outlives_a_session(h):
    first = await learn(h)
    await learn(h, f"again, the client is {NAME}")
    await forget(h, "session", first.id)
    assert h.lessons()["who-the-client-is"].standing.sightings == 1
    assert holding(h, "never say so") == []


async def test_a_fix_is_no_longer_recalled(h):
    h.session().bash("pytest", error="pytest: command not found").bash(f"./{NAME}/pytest")
    await h.read()
    (fix,) = h.mistakes()
    await forget(h, "id", fix.id)
    assert (h.mistakes(), holding(h)) == ([], [])


async def test_the_users_own_files_are_named_and_left_alone(h):
    await learn(h)
    own = write(h.project / "CLAUDE.md", f"We work for {NAME}.\n")
    assert str(own) in (await forget(h, "matching", NAME)).remains
    assert NAME in own.read_text()


async def test_a_dry_run_changes_nothing(h):
    await everywhere(h, NAME)
    before = tree(h.paths.library), list(h.db.connection.iterdump())
    plan = await forget(h, "matching", NAME, dry_run=True)
    assert (plan.forgotten, bool(plan.items)) == (False, True)
    assert (tree(h.paths.library), list(h.db.connection.iterdump())) == before


async def test_spend_is_not_forgotten(h):
    await learn(h)
    await forget(h, "matching", "distill")
    assert h.count("calls") == len(h.model.calls())


async def test_a_reader_that_keeps_old_pages_alive_is_reported(h, monkeypatch):
    await learn(h)
    monkeypatch.setattr("learnctl_state.database._BUSY_SECONDS", 0.05)
    with closing(sqlite3.connect(h.paths.database)) as other:
        other.execute("BEGIN")
        other.execute("SELECT * FROM steps").fetchall()
        with pytest.raises(Refusal, match="old pages may remain"):
            await forget(h, "matching", NAME)
    await forget(h, "matching", NAME)
    assert holding(h) == []


@pytest.mark.parametrize(
    ("by", "what", "hint"),
    [("id", "who-the-cleint", "who-the-client-is"), ("session", "zzzz", "search"),
     ("matching", " a ", "more"), ("matching", "x" * 2001, "part")],
)  # fmt: skip
async def test_bad_input_forgets_nothing(h, by, what, hint):
    await learn(h)
    with pytest.raises(Refusal) as refused:
        await forget(h, by, what)
    assert (hint in refused.value.hint, len(h.lessons())) == (True, 1)


@pytest.mark.parametrize("where", ["here", "elsewhere"])
async def test_another_lesson_that_has_its_words_is_left_whole(h, where):
    cwd = h.project if where == "here" else h.repository("other")
    old = await h.ask(Remember(h.scope(), "Deploy from main"))
    new = await h.ask(Remember(h.scope(cwd), "Never deploy from main on Fridays"))
    reply = await forget(h, "id", old.id)
    (stored,) = h.lessons().values()
    assert reply.items == ["lesson deploy-from-main (app): Deploy from main"]
    assert (stored.lesson.id, stored.standing.sightings) == (new.id, 1)
    assert reply.remains == [str(stored.path)]
    (operation,) = (await h.ask(History(h.scope(), 1, new.operation))).operations
    assert operation.summary == "Remember: Never deploy from main on Fridays"
    await h.undo(operation.id)
    assert h.lessons() == {}


async def test_the_same_lesson_in_another_project_is_left_whole(h):
    other = h.repository("other")
    for cwd in (other, h.project):
        h.session(cwd).chat(SAID)
        h.clock.advance(1)
        same = await h.ask(Remember(h.scope(cwd), SAID))
    reply = await forget(h, "id", same.id)
    assert [item.partition(":")[0].split()[-1] for item in reply.items] == ["(app)"]
    assert (NAME in await h.briefing(), NAME in await h.briefing(other)) == (False, True)
    assert [step.cwd for step in h.steps("prompt")] == [str(other)]
    h.model.answer("facts", [fact(SAID, SAID)])
    for cwd in (other, h.project):
        h.session(cwd).chat("write the notes", SAID)
        await h.run_pass("distill", cwd)
    (kept,) = h.lessons().values()
    assert (kept.project, kept.standing.sightings > 1) == (h.project_of(other).id, True)
    await h.ask(Undo(h.scope(other)))
    assert h.lessons() == {}


@pytest.mark.parametrize("removed_by_hand", [False, True])
async def test_the_other_lines_of_an_approval_can_still_be_undone(h, removed_by_hand):
    notes = write(h.project / "CLAUDE.md", "# App\n")
    suggest(h, line := f"Bill {NAME} monthly.", notes, fingerprint="first")
    await approve(h)
    suggest(h, f"Use uv.\nAsk {NAME} first.", notes, fingerprint="second")
    await approve(h)
    await forget(h, "matching", NAME)
    assert holding(h) == []
    if removed_by_hand:
        write(notes, "# App\nUse uv.\n")
    await h.undo()
    assert notes.read_text() == "# App\n" + f"{line}\n" * (not removed_by_hand)


async def test_an_operation_that_is_partly_forgotten_says_what_is_left_of_it(h):
    found = [fact(f"The client is {NAME}.", SAID, key="client"), fact("Use uv.", "use uv here")]
    h.model.answer("facts", found)
    h.session().chat("use uv here", SAID)
    await h.run_pass("distill")
    await forget(h, "id", "client")
    (operation,) = (await h.ask(History(h.scope(), 9))).operations
    assert operation.summary == "Partly forgotten. It also changed use-uv.md"


async def test_it_names_the_operations_that_can_no_longer_be_undone(h):
    write_skill(h.claude / "skills/deploy", NAME)
    await fork(h, "deploy")
    assert "the way to undo operation 1" in (await forget(h, "matching", NAME, dry_run=True)).items


async def test_the_turns_of_a_deleted_project_are_forgotten_too(h):
    h.session().chat(SAID, "use uv")
    await h.ask(RemoveProjects(h.scope(project="app"), dry_run=False))
    await forget(h, "matching", NAME)
    assert holding(h) == []
    await h.undo()
    assert [step.text for step in h.steps("prompt")] == ["use uv"]


async def test_a_lesson_takes_no_fork_and_nothing_of_another_project_along(h):
    other = await h.ask(Remember(h.scope(h.repository("other")), "Use uv."))
    lesson = await h.ask(Remember(h.scope(), "Check the result"))
    write_skill(h.claude / "skills/deploy")
    await fork(h, "deploy")
    improve(h, "deploy", "Tell the team first.")
    draft = write(h.folder(other.project) / "drafts/note.md", "Check the result twice.\n")
    own = write(h.folder() / "drafts/note.md", "Check the result.\n")
    before = tree(h.folder("global"))
    reply = await forget(h, "id", lesson.id)
    assert (tree(h.folder("global")), draft.exists(), own.exists()) == (before, True, False)
    assert str(draft) in reply.remains


@pytest.mark.parametrize("home", ["skill", "ideas"])
async def test_a_lesson_goes_from_where_it_was_promoted_to(h, home):
    lesson = await h.ask(Remember(h.scope(), f"Send the invoice to {NAME}"))
    await h.ask(PromoteTo(h.scope(), lesson.id, home, False))
    await forget(h, "id", lesson.id)
    assert holding(h) == []


async def test_a_long_history_is_searched_in_a_child_process_with_the_same_result(h, monkeypatch):
    session = h.session().chat("write the notes", SAID)
    h.session().chat("something else")
    monkeypatch.setattr(in_transcripts, "CHILD_BYTES", 0)
    await h.read()
    h.db.run("DELETE FROM steps")  # as once they are purged
    assert (await forget(h, "matching", NAME)).remains == [str(session.path)]
    h.lose_database()
    await h.read()
    said = sorted(step.text for step in h.steps("prompt"))
    assert said == ["something else", "write the notes"]


async def test_nothing_is_forgotten_if_that_search_is_cut_short(h, monkeypatch):
    await learn(h)
    monkeypatch.setattr(in_transcripts, "CHILD_BYTES", 0)
    monkeypatch.setattr(in_transcripts.sys, "executable", "/bin/sh")
    with pytest.raises(OSError):
        await forget(h, "matching", NAME)
    assert list(h.lessons()) == ["who-the-client-is"]


async def test_a_step_that_is_read_meanwhile_goes_too(h, monkeypatch):
    session = await learn(h)
    unsaid = [f"and bill {NAME} monthly"]

    async def say_more():
        if unsaid:
            await h.hook(session.chat(unsaid.pop()), "SessionEnd")

    async def arm():
        h.whenever_work_pauses(say_more, monkeypatch)

    def once_searched(*args, search=in_transcripts.search):
        anyio.from_thread.run(arm)
        return search(*args)

    monkeypatch.setattr(in_transcripts, "search", once_searched)
    await forget(h, "matching", NAME)
    assert (unsaid, holding(h)) == ([], [])


async def test_a_purged_call_is_not_read_again_whether_it_or_its_result_has_the_words(h):
    session = h.session().bash(f"ls {NAME}").bash("ls other")
    session.bash("cat clients", error=f"{NAME}: No such file").bash("ls ＺＡＮＺＩＢＡＲ")
    await h.read()
    h.db.run("DELETE FROM steps")
    await forget(h, "matching", NAME)
    h.lose_database()
    await h.read()
    assert [step.text for step in h.steps("tool")] == ["ls other"]
