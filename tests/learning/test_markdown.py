import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.markdown import headings, sections

FILE = "---\n# note\na: b\n---\n# One\n```sh\n# comment\n```\n> # quoted\n\n手順\n---\ntext\n"


@pytest.mark.parametrize("text", [FILE, "\ufeff" + FILE.replace("\n", "\r\n")])
def test_sections_skip_frontmatter_code_and_quotations(text):
    found = [(s.level, s.title, s.start, s.content, s.end) for s in sections(text)]
    assert found == [(0, "", 0, 0, 4), (1, "One", 4, 5, 10), (2, "手順", 10, 12, 13)]


def test_a_bom_does_not_hide_the_first_heading():
    assert headings("\ufeff# One\n") == ["One"]


@given(st.text("#-=`>a \t\r\n\ufeff\u2028\x0c\0"))
def test_sections_add_up_to_the_file(text):
    assert "".join(section.text for section in sections(text)) == text
