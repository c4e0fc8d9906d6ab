"""Reading instinct files as people write and save them."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.lessons import bundles, lesson_file, sharing
from tests.support.instincts import block

TWO = "# A comment\n\n" + block("uv") + block("ja", "議事録を書くとき", "文章で書く。")
PIECES = st.sampled_from(
    [
        *("---", "id: a", "id: ../a", "id:", 'trigger: "x: \\"y\\""', "trigger: '", "status: x"),
        *("confidence: nan", "confidence: ٣", "confidence: 1e9", "stated: 2", "key: ---", "```"),
        *("## Action", "# Title", "### Evidence", "instincts:", "- id: b", "  action: [c, {d: e}]"),
        *("  action: f", "- *a", "&a [*a]", "? [a]", '  action: "\\ud800"', "!!python/x y", "\t"),
    ]
)
FILES = st.lists(PIECES | st.text(max_size=12)).map(lambda lines: "\n".join(lines).encode())


def read(data):
    bundle = bundles.read(data.encode() if isinstance(data, str) else data)
    return [sharing.admitted(each.header, each.body, "2026-06-01") for each in bundle.blocks]


def words(data):
    return [(each.id, each.trigger, each.text, each.confidence) for each in read(data)]


@given(FILES | st.binary())
def test_nothing_crashes_a_parser_and_what_is_admitted_can_be_written_and_read_again(data):
    with suppress(ValueError):
        lesson_file.parse(data, "instinct", "a")
    bundle = bundles.read(data)
    assert bundle.blocks or bundle.problems
    for _, header, body in bundle.blocks:
        assert f"{header}{body}".encode()
        try:
            lesson = sharing.admitted(header, body, "2026-06-01")
        except ValueError:
            continue
        again = lesson_file.parse(lesson_file.render(lesson).encode(), "instinct", lesson.id)
        assert (again.id, again.trigger) == (lesson.id, lesson.trigger)
        (shared,) = read(sharing.exported(lesson, 0.5, 1, {}, ""))
        assert (shared.id, shared.trigger) == (lesson.id, lesson.trigger)


@pytest.mark.parametrize(
    "saved",
    [
        TWO.replace("\n", "\r\n"),
        TWO.replace("\n", "\r"),
        TWO.replace("\n", "  \n"),
        TWO.replace("\n\n", "\n").rstrip(),
        TWO.replace("---\nid", "\ufeff---\nid"),
        TWO.replace('"', "'"),
        TWO.replace("0.7", "70%"),
        TWO.replace("0.7", "0,7  # a guess"),
        TWO.replace("0.7", "０．７"),
        TWO.replace("id:", "ID:"),
        TWO.replace("id: uv", "id: uv  # checked").replace('tests"', 'tests" # or "specs"'),
        TWO.replace("## Action", "### **Action:**"),
        TWO.replace("## Action", "## アクション").replace("## Evidence", "## 根拠"),
        TWO.replace("## Action\n", ""),
        TWO.replace("## Evidence", "### Evidence"),
        TWO.replace("hates pip", "hates pip\n\n---\n\nA note."),
        "---\nname: front matter of a page\n---\n" + TWO,
        "---\ninstincts:\n  - id: uv\n    trigger: when running tests\n    confidence: 0.7\n"
        "    action: >\n      Use uv run\n      pytest.\n"
        "  - {id: ja, trigger: 議事録を書くとき, action: 文章で書く。, confidence: .7}\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved_or_typed(saved):
    assert words(saved) == [
        ("uv", "when running tests", "Use uv run pytest.", 0.7),
        ("ja", "議事録を書くとき", "文章で書く。", 0.7),
    ]


def test_an_action_keeps_its_code_subheadings_and_lines_that_look_like_a_header():
    action = "id: is the key\n\n### How\n```sh\n# Evidence\nmake\n```"
    assert [each.text for each in read(block("a", action=action))] == [action]


def test_code_that_is_never_closed_does_not_swallow_the_evidence():
    (lesson,) = read(block("a", action="```sh\nmake"))
    assert "Kim" not in sharing.exported(lesson, 0.5, 0, {}, "")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "holds no instinct"),
        (b"# Index\n- [a](a.md): about a\n", "holds no instinct"),
        (TWO.encode("utf-16"), "not saved as UTF-8"),
        (TWO.encode("shift_jis"), "not saved as UTF-8"),
        (b"\n\n---\nid: a\n\n## Action\nGo.", "line 3: this header has no closing ---"),
        (b"instincts:\n  - id: a\n    action: b: c\n", "line 3: it is not valid YAML"),
        (b"instincts:\n  - id: a\n", "item 1: it has no `action:`"),
        (b"x" * (bundles.FILE_LIMIT + 1), "over the limit of 1 MiB"),
        (b"instincts:\n" + b"  - id: a\n" * 2001, "over the limit of 2,000 instincts"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_has_a_reason(data, reason):
    blocks, (problem,) = bundles.read(data)
    assert (blocks, reason in problem) == ([], True)


def test_a_header_that_is_not_closed_spoils_no_other_instinct():
    bundle = bundles.read(("---\nid: a\n\n## Action\nGo.\n\n" + TWO).encode())
    assert [each.header["id"] for each in bundle.blocks] == ["uv", "ja"]
    assert bundle.problems == ["line 1: this header has no closing --- line"]
