import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.skills.files import File
from learnctl_learning.skills.merge import LINE_LIMIT, merge
from learnctl_learning.skills.sections import Conflict, merge_sections
from learnctl_state.skills.git import merge_file

A, B, C = File(b"a\n"), File(b"b\n"), File(b"c\n")
BASE = "# Ship\n\n## Build\nmake\nmake docs\n\n## Push\ngit push\n"
OURS = "\n## Learned: tags\n\nPush tags too.\n"


def merged(base, ours, theirs, name="SKILL.md"):
    sides = [{name: File(text.encode())} for text in (base, ours, theirs)]
    return merge(*sides, merge_file)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "kept", "reported"),
    [
        (A, B, A, B, False),
        (None, B, None, B, False),
        (A, A, B, B, False),
        (None, None, B, B, False),
        (A, A, None, None, False),
        (A, B, B, B, False),
        (A, B, None, B, True),
        (File(b"\0a"), File(b"\0b"), File(b"\0c"), File(b"\0c"), True),
        (A, B, File(b"a\n", 0o755), File(b"b\n", 0o755), False),
    ],
)
def test_each_file_follows_the_table(base, ours, theirs, kept, reported):
    result = merge(*({"f": file} if file else {} for file in (base, ours, theirs)), merge_file)
    assert (result.files.get("f"), bool(result.notes), result.conflicts) == (kept, reported, [])


@pytest.mark.parametrize(
    "theirs",
    [
        BASE + "\n## Announce\nTell the team\n",
        BASE.replace("git push", "git push origin"),
        BASE.replace("## Push\ngit push\n", "## Upload\nrsync\n"),
        BASE.replace("\n## Push\ngit push\n", ""),
    ],
)
@pytest.mark.parametrize("added", [OURS, "A line typed by hand\n"])
def test_an_append_survives_whatever_upstream_does_to_the_end(theirs, added):
    result = merged(BASE, BASE + added, theirs)
    assert (result.files["SKILL.md"].text, result.conflicts) == (theirs + added, [])


def test_an_addition_that_upstream_took_is_not_doubled():
    theirs = BASE + OURS + "\n## Announce\nTell the team\n"
    assert merged(BASE, BASE + OURS, theirs).files["SKILL.md"].text == theirs


def test_an_edit_follows_its_section_when_that_is_moved_and_renamed():
    theirs = "# Ship\n\n## Push\ngit push\n\n## Compile\nmake\nmake docs\n"
    result = merged(BASE, BASE.replace("make docs", "make html"), theirs)
    assert result.files["SKILL.md"].text == theirs.replace("make docs", "make html")


def test_new_line_endings_upstream_are_no_conflict():
    result = merged(BASE, BASE + OURS, "\ufeff" + BASE.replace("\n", "\r\n"))
    assert result.files["SKILL.md"].text == "\ufeff" + (BASE + OURS).replace("\n", "\r\n")


SAVED = {
    "with spaces at the ends": lambda text: text.replace("\n", "  \n"),
    "with mixed line endings": lambda text: text.replace("\n", "\r\n").replace("\r\n", "\n", 2),
    "with CRLF": lambda text: text.replace("\n", "\r\n"),
    "with CR": lambda text: text.replace("\n", "\r"),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("side", range(3))
def test_a_side_that_is_only_saved_another_way_does_not_conflict(way, side):
    texts = [BASE, BASE.replace("docs", "html"), BASE.replace("push", "push -u")]
    texts[side] = SAVED[way](texts[side])
    result = merged(*texts)
    assert result.conflicts == []
    assert [line.rstrip() for line in result.files["SKILL.md"].text.splitlines()] == (
        BASE.replace("docs", "html").replace("push", "push -u").splitlines()
    )


def test_a_nul_upstream_does_not_cost_the_skill_its_additions():
    assert merged(BASE, BASE + OURS, "\0" + BASE).files["SKILL.md"].text == "\0" + BASE + OURS


@pytest.mark.parametrize(
    ("ours", "theirs", "aside"), [("ref", "ref/a", "ref.fork"), ("ref/a", "ref", "ref.fork/a")]
)
def test_the_forks_file_makes_room_for_a_folder_and_its_folder_for_a_file(ours, theirs, aside):
    result = merge({}, {ours: A}, {theirs: B}, merge_file)
    assert (result.files, len(result.notes)) == ({aside: A, theirs: B}, 1)


def test_past_the_line_limit_an_append_still_merges_and_a_conflict_is_kept_beside():
    base = "".join(f"Line {number}\n" for number in range(LINE_LIMIT + 1))
    theirs = base.removesuffix("\n") + " theirs\n"
    result = merged(base, base + OURS, theirs, "a.md")
    assert (result.files["a.md"].text.split(), result.conflicts) == ((theirs + OURS).split(), [])
    ours = base.removesuffix("\n") + " ours\n"
    files = merged(base, ours, theirs, "a.md").settled({})
    assert (files["a.md"].text, files["a.md.fork"].text) == (theirs, ours)


def test_only_the_same_lines_conflict_and_both_wordings_can_be_kept():
    result = merged(BASE, BASE.replace("docs", "html"), BASE.replace("docs", "pdf"))
    conflict = Conflict("Build", "make docs\n", "make html\n", "make pdf\n")
    assert result.conflicts == [("SKILL.md", conflict)]
    assert result.settled({conflict: "make all\n"})["SKILL.md"].text == BASE.replace("docs", "all")
    assert result.settled({})["SKILL.md"].text == (
        BASE.replace("docs", "pdf") + '\n## Learned: our wording of "Build"\n\nmake html\n'
    )


def test_a_script_that_conflicts_is_kept_beside_upstreams():
    assert merged("a\n", "b\n", "c\n", "run.sh").settled({}) == {"run.sh": C, "run.sh.fork": B}


def test_what_an_earlier_merge_set_aside_is_not_overwritten():
    earlier = File(b"earlier\n")
    result = merge({"run": A}, {"run": B, "run.fork": earlier}, {"run": C}, merge_file)
    assert result.settled({}) == {"run": C, "run.fork": earlier, "run.fork2": B}
    result = merge({}, {"run": B, "run.fork": earlier}, {"run/a": C}, merge_file)
    assert result.files == {"run/a": C, "run.fork": earlier, "run.fork2": B}


def edited(chance, lines, side):
    """Lines inserted, reworded and deleted, and sections added and swapped."""
    lines = list(lines)
    for number in range(chance.randint(1, 6)):
        at, new = chance.randrange(len(lines)), f"{side} {number}\n"
        match chance.randrange(6):
            case 0:
                lines.insert(at, new)
            case 1:
                lines[at] = new
            case 2:
                del lines[at]
            case 3:
                lines[at:at] = [f"## {new}", f"Under {new}"]
            case 4:
                lines += ["\n", f"## {new}", f"Under {new}"]
            case 5:
                cut = chance.choice([i for i, x in enumerate(lines) if x.startswith("#")] or [0])
                lines = lines[cut:] + lines[:cut]
    return lines


@pytest.mark.parametrize("seed", range(6))
def test_generated_edits_on_both_sides_all_survive(seed):
    chance = random.Random(seed)
    base = [x for s in range(5) for x in (f"## S{s}\n", *(f"s{s} {n}\n" for n in range(4)), "\n")]
    for _ in range(50):
        ours, theirs = edited(chance, base, "ours"), edited(chance, base, "theirs")
        files = merged(*map("".join, (base, ours, theirs))).settled({})
        lines = files["SKILL.md"].text.splitlines(keepends=True)
        for line in {*ours, *theirs} - {*base}:
            assert lines.count(line) == 1
        assert {*base} & {*ours} & {*theirs} <= {*lines}
        upstream = {"SKILL.md": File("".join(theirs).encode())}
        assert merge(upstream, files, upstream, merge_file).files == files


@given(*[st.text("#-a `\r\n", max_size=30)] * 3)
def test_any_three_texts_merge_by_section(base, ours, theirs):
    assert all(isinstance(part, str | Conflict) for part in merge_sections(base, ours, theirs))
