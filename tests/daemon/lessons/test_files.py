"""Lesson files as people name, place and mistype them."""

import unicodedata

import pytest

from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.remember import Remember
from tests.support.model import fact
from tests.support.sandbox import tree, write

SAID = "always run make acme-test before a commit"


async def distill(h, *facts):
    h.model.answer("facts", list(facts))
    h.session().chat("one", SAID)
    return await h.run_pass("distill")


@pytest.mark.parametrize(
    ("name", "lesson"),
    [
        ("メモ.md", "メモ"),
        (unicodedata.normalize("NFD", "ガイド.md"), "ガイド"),
        ("plain copy.md", "plain-copy"),
        ("a.markdown", "a"),
        ("sub/c.md", "sub-c"),
        ("_notes (2).MD", "notes-2"),
    ],
)
async def test_any_name_gives_a_lesson_and_its_file_stays_where_it_is(h, name, lesson):
    file = write(h.folder() / "facts" / name, "Run the tests.")
    await h.index_lessons()
    assert (list(h.lessons()), "Run the tests." in await h.briefing()) == ([lesson], True)
    await distill(h, fact("Run make acme-test.", SAID, relation="refines", known_id=lesson))
    assert list(map(str, tree(h.folder() / "facts"))) == [name]
    assert "Run make acme-test." in file.read_text()


async def test_a_file_that_is_not_used_is_named_unless_an_editor_left_it(h):
    for name in ("a b.md", "a-b.md", "notes.txt", "a-b.md~", ".a-b.md.swp", ".git/x.md"):
        write(h.folder() / "facts" / name, "Run the tests.")
    write(h.folder() / "facts/wide.md", "Run the tests.".encode("utf-16-le"))
    await h.index_lessons()
    assert sorted(each.message.partition("/facts/")[2] for each in h.problems()) == [
        "a b.md is not used: its name gives the id a-b, which a-b.md has.",
        "notes.txt is not used: its name does not end in .md.",
        "wide.md is not used: it is not saved as UTF-8.",
    ]


@pytest.mark.parametrize("relation", ["new", "same", "refines", "contradicts"])
async def test_a_mistyped_file_fails_no_run_and_is_not_written_over(h, relation):
    file, broken = h.folder() / "facts/run-tests.md", "---\nstatus: actve\n---\nRun tests."
    write(file, "Run tests.")

    def mistype(prompt):
        write(file, broken)
        return [fact("Run tests.", SAID, relation=relation, known_id="run-tests")]

    h.model.answer("facts", mistype)
    h.session().chat("one", SAID)
    assert ((await h.run_pass("distill")).outcome, file.read_text()) == ("done", broken)
    await h.index_lessons()
    assert list(h.lessons()) == ["run-tests-2"]
    assert "status is 'actve'" in h.problems()[0].message


async def test_what_one_project_states_does_not_reword_a_global_lesson(h):
    file = write(h.folder("global") / "facts/tests.md", "Run the tests before a commit.")
    said = "Run make acme-test before a commit."
    await distill(h, fact(said, SAID, relation="same", known_id="tests"))
    assert file.read_text() == "Run the tests before a commit."
    here, elsewhere = await h.briefing(), await h.briefing(h.repository("other"))
    assert (said in here, "Run the tests" in here) == (False, True)
    assert (said in elsewhere, "Run the tests" in elsewhere) == (False, True)


async def test_a_secret_typed_into_a_file_stays_out_of_the_database(h):
    text = "---\npassword: swordfish9\n---\nLog in with `mysql -u root -pswordfish9`."
    file = write(h.folder() / "facts/db.md", text)
    write(h.folder() / "facts/bad.md", "---\nstatus: password=swordfish9\n---\nx")
    await h.index_lessons()
    assert "-p[REDACTED]" in await h.briefing()
    await h.ask(Remember(h.scope(), "Log in with the helper.", "db"))
    assert [line for line in h.db.connection.iterdump() if "swordfish9" in line] == []
    assert not h.db.value("SELECT 1 FROM snapshots WHERE instr(after, 'swordfish9')")
    assert not h.db.value("SELECT 1 FROM snapshots WHERE instr(before, 'swordfish9')")
    await h.undo()
    assert file.read_text() == text
    await h.ask(Forget(h.scope(), "matching", "swordfish9", dry_run=False))
    assert not file.exists()
