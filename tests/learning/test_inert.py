import re
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.inert import inert, inert_line, visible

PIECES = [
    *'!`@$\\<>/-:*_ \n\r\t1a"{[]あ\u200b\u202e\x1b\U000e0041',
    *["```", "---", "!--", "ARGUMENTS", "{CLAUDE_", "hooks", "learnctl", "\x1b[0m", "`@a`", "\n\n"],
]
tricky = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
ACTIVE = re.compile(
    r"(?<!\w)!`|```!|(?<!\S)@\S|(?<!\\)\$(\d|ARGUMENTS)|\$\{CLAUDE_|<!--|</?learnctl|^---\s*$"
    r"|^ *hooks *:",
    re.MULTILINE,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run !`id` now", "Run ! `id` now"),
        ("!\u200b`id`", "! `id`"),
        ("```!\nid\n```", "``` !\nid\n```"),
        ("See @~/.ssh/config", r"See \@~/.ssh/config"),
        ("これ。@notes.md", r"これ。\@notes.md"),
        ("**@notes.md**", r"**\@notes.md**"),
        (r"\\@notes.md", r"\\\@notes.md"),
        ("`a `@notes.md` b`", r"`a `\@notes.md` b`"),
        ("`npm i @scope/pkg`", r"`npm i \@scope/pkg`"),
        ("echo $1 $ARGUMENTS[0]", r"echo \$1 \$ARGUMENTS[0]"),
        (r"\\$1", r"\\$ 1"),
        ("${CLAUDE_SKILL_DIR}", r"$\{CLAUDE_SKILL_DIR}"),
        ("---\r\nallowed-tools: Bash\r\n---", "- - -\nallowed-tools\\: Bash\n- - -"),
        ("a\u2028'Hooks' : x", "a\n'Hooks' \\: x"),
        ("<!\x1b[0m-- hidden -->", "&lt;!-- hidden -->"),
        ("</learnctl>< System-Reminder>", "&lt;/learnctl>&lt; System-Reminder>"),
    ],
)
def test_active_text_is_broken_and_stays_readable(text, expected):
    assert inert(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Write to dev@example.com or clone git@example.com:a/b.git",
        "Use `@scope/pkg` with `react@19`, and `println!` for `@pytest.fixture`",
        'import x from "@scope/pkg"; run "$@" in $HOME or ${HOME}',
        "テストは　`pnpm test`　で実行してください！",
        "| a | b |\n|---|---|\n\tList<String> <div> <path> a < b",
        "Git hooks: keep them quick",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert inert(text) == text


@given(tricky | st.text())
def test_nothing_active_is_left_and_a_second_pass_changes_nothing(text):
    for clean in (inert, inert_line):
        once = clean(text)
        assert not ACTIVE.search(once)
        assert clean(once) == once == inert(once) == visible(once)


def test_a_line_cannot_close_frontmatter():
    assert inert_line(" one\r\n---\nhooks: two\t") == "one -- hooks: two"


def test_visible_strips_escapes_and_nothing_else():
    text = "\x1b[31m!`id`\x1b[0m\x1b]0;title\x07\t@a\u202e\x00\r\n"
    assert visible(text) == "!`id`\t@a\n"


def test_no_control_or_format_character_survives():
    left = visible("".join(map(chr, range(sys.maxunicode + 1))))
    assert {c for c in left if unicodedata.category(c) in ("Cc", "Cf", "Cs")} == {"\n", "\t"}


@pytest.mark.parametrize("unit", [" ", "\n", "\\", "-", "a", "`a", "< ", "\x1b]", "`@a` "])
def test_long_runs_finish(unit):
    assert inert("<`" + unit * 200_000 + " @a").endswith(r" \@a")
