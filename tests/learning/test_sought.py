from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.sought import Sought

LETTERS = "ekv.(\\-キ"


@given(st.sets(st.text(LETTERS, min_size=1, max_size=4), min_size=1), st.text(LETTERS))
def test_it_finds_just_the_strings_that_the_text_holds(strings, text):
    found = Sought(strings).found_in(text)
    assert sorted(found) == sorted(string for string in strings if string in text)
