import pytest

from learnctl_learning.diffs import carried


@pytest.mark.parametrize(
    ("after", "now", "result"),
    [
        ("a B c", "A b c", "A B c"),
        ("a c", "a b c d", "a c d"),
        ("a b c x", "a b c y", "a b c y x"),
        ("a B c", "a B c d", "a B c d"),
        ("c", "a x a b c", "a x c"),
        ("a B c", "a X c", None),
        ("a c", "a X c", None),
        ("a b x c", "X", None),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_change_is_carried_unless_the_same_lines_changed(after, now, result, end):
    def text(words):
        return words and "".join(word + end for word in words.split()).encode()

    assert carried(text("a b c"), text(after), text(now)) == text(result)


def test_two_lines_are_never_run_together():
    assert carried(b"a\n", b"a\nb\n", b"a\nc") is None
