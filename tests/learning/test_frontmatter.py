import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.frontmatter import compose, set_key, split

FILE = "---\nname: deploy # short\ndescription: >\n  Ship it\n\n  safely\n\ntags:\n- a\n---\nBody\n"
headers = st.text("ab:-#&*![]{}|>'\"1 \t\r\n\ufeff").map("---\n{}\n---\nBody".format)


@pytest.mark.parametrize("text", [FILE, "\ufeff" + FILE, FILE.replace("\n", " \r\n")])
def test_fields_are_the_same_however_the_file_was_saved(text):
    document = split(text)
    assert (document.text("name"), document.fields["tags"]) == ("deploy", ["a"])
    assert document.body.strip() == "Body"


def test_an_unquoted_colon_is_forgiven():
    assert split("---\ndescription: Use when: asked\n---\n").fields == {
        "description": "Use when: asked"
    }


def test_a_header_that_is_not_yaml_has_no_fields():
    document = split("---\nname: a\n  b: 'c\n---\nBody")
    assert (document.broken, document.fields, document.body) == (True, {}, "Body")


def test_a_header_that_never_closes_is_body():
    assert split("---\nname: a\n").body == "---\nname: a\n"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("key", "value", "old", "new"),
    [
        ("description", "New", ">\n  Ship it\n\n  safely", "New"),
        ("tags", None, "tags:\n- a\n", ""),
        ("pinned", True, "- a\n", "- a\npinned: true\n"),
    ],
)
def test_setting_a_key_leaves_the_rest(key, value, old, new, end):
    expected = FILE.replace(old, new).replace("\n", end)
    assert set_key(FILE.replace("\n", end), key, value) == expected


def test_setting_a_key_gives_a_file_a_header_after_its_bom():
    assert set_key("\ufeffBody\n", "name", "a") == "\ufeff---\nname: a\n---\nBody\n"


@given(st.text() | headers)
def test_any_text_splits_without_loss(text):
    document = split(text)
    assert document.head + document.body == text
    assert isinstance(document.fields, dict)


@given(st.text() | st.sampled_from(["no", "1.0", "a\nhooks: x", "a --- b", "2026-01-01"]))
def test_a_written_value_reads_back(value):
    text = compose({"key": value, "list": [value]}, "Body")
    assert split(text).fields == {"key": value, "list": [value]}
    assert text.count("---") == 2


def test_an_escaped_emoji_is_one_character_and_half_of_one_is_replaced():
    assert split('---\na: "\\ud83d\\ude00 \\ud83d"\n---\n').text("a") == "😀 \ufffd"


@pytest.mark.parametrize(
    "entry",
    ["description:\tShips it", "description: Ships it\t", "description:\t>\n\tShips\n\tit"],
)
def test_a_tab_is_a_space(entry):
    document = split(f"---\nname:\tship\n{entry}\n---\nBody")
    assert (document.text("name"), document.text("description")) == ("ship", "Ships it")
