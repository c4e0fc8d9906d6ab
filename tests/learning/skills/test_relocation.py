import pytest

from learnctl_learning.skills import relocation
from learnctl_learning.skills.files import File
from learnctl_learning.skills.relocation import Move

ROOT = "${CLAUDE_PLUGIN_ROOT}"
MOVE = Move(
    "/p/skills/ship", "/lib/ship", (".claude/skills/ship", f"{ROOT}/skills/ship"), {ROOT: "/p"}
)


def moved(file, move=MOVE):
    base = {"SKILL.md": file}
    rewrites = relocation.plan(base, move, {"/p/skills/test/SKILL.md"}.__contains__)
    fork = relocation.apply(base, rewrites)
    assert relocation.revert(fork, base, rewrites) == base
    return fork["SKILL.md"].text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("sh /p/skills/ship/run.sh\r\n", "sh /lib/ship/run.sh\r\n"),
        ("手順は.claude/skills/shipにある", "手順は/lib/shipにある"),
        (f"{ROOT}/skills/ship/a {ROOT}/bin/b", "/lib/ship/a /p/bin/b"),
        (f"{ROOT}/skills/ship-it/a", "/p/skills/ship-it/a"),
        ("See [it](../test/SKILL.md).", "See [it](/p/skills/test/SKILL.md)."),
        ("@${CLAUDE_SKILL_DIR}/../test/SKILL.md", "@/p/skills/test/SKILL.md"),
    ],
)
def test_references_follow_the_move(before, after):
    assert moved(File(before.encode())) == after


@pytest.mark.parametrize(
    "text", ["import '../utils'", "scripts/run.sh", "/p/skills/ship2", "~/.claude/skills/ship"]
)
def test_other_paths_stay(text):
    assert moved(File(text.encode())) == text


@pytest.mark.parametrize(
    ("link", "after"), [(False, "/lib/acme:test/SKILL.md"), (True, "SKILL.md")]
)
def test_a_path_that_leaves_the_folder_and_comes_back_stays_in_the_fork(link, after):
    move = Move("/p/skills/test", "/lib/acme:test")
    assert moved(File(b"../test/SKILL.md", link=link), move) == after


def test_binary_files_stay():
    assert moved(File(b"\0/p/skills/ship")) == "\0/p/skills/ship"


def test_a_shadow_lets_claude_code_fill_in_its_folder():
    move = Move("/p/skills/ship", "/lib/ship", shadow=True)
    assert moved(File(b"/p/skills/ship/a"), move) == "${CLAUDE_SKILL_DIR}/a"


@pytest.mark.parametrize(
    ("before", "after"),
    [("a", "a"), ("/p/skills/ship/a", "a"), ("../../x", "/p/x"), ("/etc/x", "/etc/x")],
)
def test_a_link_keeps_its_meaning(before, after):
    assert moved(File(before.encode(), link=True)) == after


def test_with_no_path_to_the_fork_that_lacks_a_space_the_originals_files_are_named():
    move = Move("/p/skills/test", "/Application Support/acme:test", shadow=True)
    text = b"sh /p/skills/test/a; cat ../test/SKILL.md"
    assert moved(File(text), move) == "sh /p/skills/test/a; cat /p/skills/test/SKILL.md"
