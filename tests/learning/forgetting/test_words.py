import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from learnctl_learning.text import fold
from learnctl_learning.words import Words

# Letters that fold, compose or widen into each other, and some that do not.
TEXT = st.text("aeEsSkfiéÉ\u0301ßẞKﬁＥｶ\u3099ガ→ ", max_size=8)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("zanzibar", "→ ＺＡＮＺＩＢＡＲ"),
        ("zanzibar", "→ Zanzi\\bar"),
        ("strasse", "STRAẞE"),
        ("café", "cafe\u0301"),
        ("ガイド", "ｶﾞｲﾄﾞ"),
    ],
)
def test_a_copy_is_found_in_any_spelling(words, text):
    assert (Words([words]).within(text), Words([words]).within(text.encode())) == (True, True)


@given(TEXT, TEXT, TEXT)
def test_the_quick_look_misses_no_copy(before, words, after):
    text = before + words.upper() + after
    assume(fold(words) and fold(words) in fold(text))
    assert Words([words]).may_be_in(text)


def test_the_quick_look_passes_over_other_text():
    assert not Words(["zanzibar"]).may_be_in("認証 → zanzi bar")
