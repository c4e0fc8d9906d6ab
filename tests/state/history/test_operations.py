"""The one write path."""

import errno
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state.files import LINK, FileState, read_state
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.history.effects import Effect
from learnctl_state.opening import open_store
from tests.support.sandbox import write


def store_in(root):
    return open_store(Paths.within(root / "l", root / "claude"), lambda: 1.0)


@pytest.fixture
def store(root):
    return store_in(root)


def put(store, **files):
    changes = Changes(store)
    for name, data in files.items():
        changes.put(store.folder("global") / name, None if data is None else FileState(data))
    return operations.apply(changes, "test", "global", "put")


def undo(store, operation):
    return operations.undo(store, operations.get(store, operation))


def picture(folder):
    return {path.relative_to(folder): read_state(path) for path in folder.rglob("*")}


STATES = st.none() | st.builds(FileState, st.binary(max_size=9), st.sampled_from([0o644, 0o755]))
STATES |= st.just(FileState(b"/nowhere", LINK))
EDITS = st.dictionaries(st.sampled_from(["a", "b", "d/a", "d/e/f", "日本語"]), STATES)


@given(st.lists(EDITS, max_size=5))
def test_any_sequence_of_operations_undone_gives_the_same_bytes(edits):
    with tempfile.TemporaryDirectory() as root:
        store = store_in(Path(root))
        store.db.run("PRAGMA journal_mode = MEMORY")
        write(store.folder("global") / "a", b"\xef\xbb\xbfmine\r\n").chmod(0o600)
        pictures = []
        for edit in edits:
            changes, before = Changes(store), picture(store.library)
            for name, state in edit.items():
                changes.put(store.folder("global") / name, state)
            if operations.apply(changes, "test", "global", "edit"):
                pictures.append(before)
        while last := operations.last_undoable(store, None):
            operations.undo(store, last)
            assert picture(store.library) == pictures.pop()
        assert not pictures
        store.db.close()


def test_undo_refuses_with_a_diff_when_the_file_has_changed(store):
    operation = put(store, a=b"ours\n")
    path = write(store.folder("global") / "a", "theirs\n")
    with pytest.raises(Refusal) as refused:
        undo(store, operation)
    assert "-ours\n+theirs\n" in refused.value.detail
    assert path.read_text() == "theirs\n"


def test_undoing_an_undo_applies_it_again(store):
    changes = Changes(store)
    changes.write(store.folder("global") / "a", "x")
    changes.fingerprints.append("print")
    first = operations.apply(changes, "test", "global", "add")
    second = undo(store, first)
    assert store_in(store.paths.data.parent).ruled_out.has("item", "print")
    with pytest.raises(Refusal, match="already undone"):
        undo(store, first)
    undo(store, second)
    assert (store.folder("global") / "a").read_text() == "x"
    assert not store.ruled_out.has("item", "print")
    assert operations.last_undoable(store, None).id == first


def test_a_file_that_changed_after_it_was_read_is_not_overwritten(store):
    path = write(store.folder("global") / "a", "old")
    changes = Changes(store)
    changes.write(path, changes.read(path) + b" and ours")
    write(path, "theirs")
    with pytest.raises(operations.Conflict):
        operations.apply(changes, "test", "global", "edit")
    assert path.read_text() == "theirs"


def die_after_a_write(store):
    store.db.run("INSERT INTO seen VALUES (1)")
    os._exit(9)


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_a_death_between_the_files_and_the_database_is_rolled_back(store, root, renames):
    put(store, a=b"old")
    before = picture(store.library)
    store.db.close()
    if (child := os.fork()) == 0:
        left, replace = iter(range(renames)), os.replace
        os.replace = lambda *args: os._exit(9) if next(left, None) is None else replace(*args)
        changes = Changes(store_in(root))
        changes.write(store.folder("global") / "a", "new")
        changes.write(store.folder("global") / "d/b", "new")
        changes.on_commit(die_after_a_write)
        operations.apply(changes, "test", "global", "edit")
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    store = store_in(root)
    assert operations.recover(store) == 1
    assert picture(store.library) == before
    assert (store.db.value("SELECT key FROM seen"), len(operations.history(store, None, 9))) == (
        None,
        1,
    )


def test_a_failed_write_leaves_nothing_changed(store, monkeypatch):
    put(store, a=b"old")
    before, replace = picture(store.library), os.replace

    def full(source, target):
        if Path(target).name == "b":
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(OSError, match="No space"):
        put(store, a=b"new", b=b"new")
    assert picture(store.library) == before


def test_nothing_outside_the_library_is_written_unless_allowed(store, root):
    (store.library / "link").symlink_to(root)
    for path in (
        root / "x",
        store.library / "../x",
        store.library / "link/x",
        store.library / "..",
    ):
        with pytest.raises(Refusal, match="outside the library"):
            Changes(store).write(path, "x")
    with pytest.raises(Refusal, match="read-only"):
        Changes(store, protect=[store.library / "p"]).write(store.library / "p/x", "x")


@pytest.mark.parametrize(
    "name",
    [".claude/skills/s/SKILL.md", ".claude/skills/s/notes.md", ".claude/commands/c.md", "ln"],
)
def test_an_original_skill_cannot_be_allowed(store, root, name):
    (root / "ln").symlink_to(write(root / ".claude/skills/s/SKILL.md", "original"))
    with pytest.raises(Refusal, match="original skill"):
        Changes(store).allow(root / name)


def test_a_users_link_and_mode_are_kept(store, root):
    target = write(root / "dotfiles/CLAUDE.md", "old")
    target.chmod(0o640)
    (link := root / "CLAUDE.md").symlink_to(target)
    changes = Changes(store)
    changes.allow(link)
    changes.write(link, "new")
    operations.apply(changes, "test", "global", "edit")
    assert (link.is_symlink(), read_state(target)) == (True, FileState(b"new", 0o640))


@pytest.mark.parametrize("edited_too", [False, True])
def test_undo_walks_on_past_a_file_that_was_deleted_by_hand(store, edited_too):
    put(store, a=b"first")
    put(store, b=b"second")
    if edited_too:
        put(store, b=b"third")
    (store.folder("global") / "b").unlink()
    for _ in range(1 + edited_too):
        operations.undo(store, operations.last_undoable(store, None))
        assert [path.name for path in store.folder("global").iterdir()] == ["a"]
    operations.undo(store, operations.last_undoable(store, None))
    assert picture(store.library) == {}


def test_what_a_later_operation_removed_is_not_undone_first(store):
    first = put(store, a=b"first")
    put(store, a=None)
    with pytest.raises(operations.Conflict, match="later operation removed"):
        undo(store, first)


@dataclass(frozen=True)
class Statements(Effect):
    statements: list

    def tables(self, store):
        return ["lifts", "parked", "trails"]

    def apply(self, store):
        for sql in self.statements:
            store.db.run(sql)


NUMBERS = st.integers(1, 3)
TEMPLATES = st.sampled_from(
    [
        "INSERT OR REPLACE INTO lifts VALUES ('p', 'i{0}', {1}.1)",
        "UPDATE OR IGNORE lifts SET project = 'p{0}' WHERE lift > {1}",
        "DELETE FROM lifts WHERE lift > {0}",
        "INSERT OR REPLACE INTO trails VALUES ('p', 's{0}', {1}, x'00ff')",
        "INSERT INTO parked SELECT count(*), 'a', 'p', 's', {0}, random() FROM parked",
        "UPDATE parked SET project = 'p{0}' WHERE after = {1}",
        "DELETE FROM parked WHERE after = {0}",
    ]
)


@given(
    st.lists(st.lists(st.builds(str.format, TEMPLATES, NUMBERS, NUMBERS), min_size=1), max_size=4)
)
def test_any_sequence_of_effects_undone_gives_the_same_rows(effects):
    with tempfile.TemporaryDirectory() as root:
        store = store_in(Path(root))

        def rows():
            tables = Statements([]).tables(store)
            return [sorted(store.db.run(f"SELECT * FROM {table}")) for table in tables]

        earlier = {}
        for statements in effects:
            changes, before = Changes(store), rows()
            changes.effects.append(Statements(statements))
            earlier[operations.apply(changes, "test", "global", "rows")] = before
        while last := operations.last_undoable(store, None):
            after, undone = rows(), operations.undo(store, last)
            assert rows() == earlier[last.id]
            redone = undo(store, undone)
            assert rows() == after
            undo(store, redone)
        assert rows() == [[], [], []]
        store.db.close()
