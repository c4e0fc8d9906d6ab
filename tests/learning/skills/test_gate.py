import pytest

from learnctl_learning.skills.gate import losses


def test_a_file_of_the_base_must_stay_and_new_ones_may_come():
    base = {"SKILL.md": 9, "run.sh": 9}
    assert losses(base, [], {**base, "new.md": 1}, "") == {}
    assert losses(base, [], {"SKILL.md": 9}, "") == {"run.sh": "run.sh is gone"}


@pytest.mark.parametrize(
    ("name", "before", "after", "passes"),
    [
        ("notes.md", 512, 256, True),
        ("notes.md", 512, 255, False),
        ("notes.md", 513, 257, True),
        ("notes.md", 513, 256, False),
        ("notes.md", 511, 0, True),
        ("NOTES.TXT", 512, 255, False),
        ("run.sh", 5000, 1, True),
    ],
)
def test_prose_of_512_bytes_may_shrink_to_half(name, before, after, passes):
    assert (not losses({name: before}, [], {name: after}, "")) is passes


@pytest.mark.parametrize(
    ("had", "kept", "passes"), [(3, 2, True), (3, 1, False), (6, 4, True), (5, 3, False)]
)
def test_a_third_of_the_headings_may_go(had, kept, passes):
    titles = [f"Step {number}" for number in range(had)]
    main = "".join(f"## {title}\n" for title in titles[:kept]) + "## New\n" * 9
    assert (not losses({}, titles, {}, main)) is passes


def test_a_repeated_heading_counts_each_time_and_one_in_code_does_not():
    main = "## Example\n```\n## Example\n## Example\n```\n"
    assert losses({}, ["Example"] * 3, {}, main) == {
        "SKILL.md": "SKILL.md has lost 2 of its 3 headings"
    }
