"""The files in which a team shares items, on generated input."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.inert import inert_line
from learnctl_learning.team.item import Flaw, parse, render

PIECES = [*"ab :#'\"[]{}*&!@|>`\\\n\r\t\0\u2028\u202e日　-", "null", "1.10", "---", "</learnctl>"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
KINDS = st.sampled_from(["fact", "instinct", "mistake", "Fact", "guard\ncommand: npm install"])
FIELDS = st.dictionaries(st.sampled_from(["trigger", "gist", "failure"]), TEXTS, max_size=2)


@st.composite
def files(draw):
    header = "".join(f"{key}: {value}\n" for key, value in draw(FIELDS).items())
    return f"---\nkind: {draw(KINDS)}\n{header}---\n{draw(TEXTS)}\n".encode()


@given(files(), st.integers(0, 80), st.binary(max_size=4))
def test_a_damaged_file_gives_an_item_or_a_flaw_on_one_of_its_lines(data, at, damage):
    data = data[:at] + damage + data[at:]
    try:
        item = parse(data)
    except Flaw as flaw:
        assert 1 <= flaw.line <= len(data.splitlines()) + 1
    else:
        assert item.text == inert_line(item.text)
        assert "/" not in item.name


@given(files())
def test_an_item_is_the_same_once_written_and_however_it_is_saved(data):
    item = None
    with suppress(Flaw):
        item = parse(data)
    if item:
        text = render(item)
        for saved in (text, "\ufeff" + text, text.replace("\n", "\r\n"), f"\n{text}\n"):
            assert parse(saved.encode()) == item
