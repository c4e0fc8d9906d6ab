"""The review screen in a real terminal of 80 columns, and the plain subcommands."""

import shutil
import unicodedata

import pytest

from tests.support.claude import Terminal
from tests.support.review import LESSON, instruction_edit, leave_draft
from tests.support.sandbox import LEARNCTL, wait_for, write

UTC = "日時は UTC で保存し、表示するときだけ日本時間に変換する。"
MARKUP = "[red]赤[/] [@click=app.quit]x[/b]"
OLD = "# 規約\n\n- 依存は npm で入れる。\n"
SAID = "今後は npm ではなく pnpm を使って"

needs_tmux = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")


@pytest.fixture
def rules(box):
    return write(box.project / "CLAUDE.md", OLD)


def screen(box):
    return Terminal(box, [LEARNCTL, "review"], columns=80, rows=24)


def propose(box):
    edit = instruction_edit("依存は pnpm で入れる。", SAID, replaces="- 依存は npm で入れる。")
    box.model.answer("instruction_edits", [edit])
    box.session().chat("依存を入れて", SAID)
    box.run("run-now", "propose")


def columns(line):
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in line)


@needs_tmux
def test_japanese_fits_the_screen_and_markup_stays_text(box, rules):
    write(rules, OLD + f"{'長い段落。' * 60}\n" * 3)
    leave_draft(box.project, lesson=f"{UTC} [b]", title=f"{MARKUP}\x1b[2J {UTC * 2}")
    with screen(box) as terminal:
        terminal.wait("a Approve")
        terminal.wait("+- 日時は UTC")
        lines = terminal.screen().splitlines()
    assert {columns(line) for line in lines if line.startswith(("╭", "│", "╰"))} == {80}
    assert MARKUP in lines[1]
    assert all(text in "".join(lines[3:]) for text in ("Read with care.", "[b]"))
    assert any("Diff" in line and "Evidence" in line for line in lines)


@needs_tmux
def test_a_draft_is_skipped_edited_retargeted_and_approved_by_key(box, rules):
    box.env["EDITOR"] = "sed -i s/UTC/協定世界時/"
    leave_draft(box.project, "a", lesson="First.")
    leave_draft(box.project, "b", lesson=UTC, title="時刻")
    with screen(box) as terminal:
        for seen, keys in [
            ("+- First.", ["s"]),
            ("+- 日時は UTC", ["e"]),
            ("協定世界時", ["t"]),
            ("Promote to", ["Down", "Down", "Down", "Down", "Enter"]),
            ("Goes to: rule", ["a"]),
        ]:
            terminal.wait(seen)
            terminal.press(*keys)
        terminal.wait("Queue (1)")
    assert "協定世界時" in (box.project / ".claude/rules/b.md").read_text()
    assert rules.read_text() == OLD


@needs_tmux
def test_each_decision_is_taken_back_by_key_and_a_changed_file_is_refused(box, rules):
    propose(box)
    with screen(box) as terminal:
        for key, said in (("r", "Rejected"), ("a", "Approved")):
            terminal.wait("+- 依存は pnpm")
            terminal.press(key)
            terminal.wait(said)
            terminal.press("u")
        terminal.wait("+- 依存は pnpm")
        assert rules.read_text() == OLD
        write(rules, OLD + "- 手で足した。\n")
        terminal.press("a")
        terminal.wait("+- 手で足した。")
        assert "pnpm" not in rules.read_text()
        terminal.press("n")
        terminal.wait("a Approve")
        terminal.press("a")
        wait_for(lambda: "pnpm" in rules.read_text())
    assert rules.read_text() == OLD.replace("npm", "pnpm") + "- 手で足した。\n"


def test_the_subcommands_say_what_happened_and_how_to_take_it_back(box, rules):
    assert box.run("review").stdout == "Nothing waits for review here.\n"
    propose(box)
    title = "Change in CLAUDE.md: 依存は pnpm で入れる。"
    assert box.run("review").stdout.splitlines()[1] == f"1   {title}"
    assert f"> {SAID}\n" in box.run("review", "show", "#1").stdout
    assert box.run("review", "reject", 1).stdout == (
        f"Rejected: {title}\n`learnctl review renew 1` brings it back.\n"
    )
    assert box.json("review", "renew", 1)["id"] == 2
    box.run("review", "edit", 2, "--from", "-", stdin="\ufeffpnpm だけを使う。\r\n")
    assert box.run("review", "approve", 2).stdout.splitlines() == [
        "Approved: Edited: pnpm だけを使う。",
        f"Wrote {rules}",
        "`learnctl undo 1` takes this back.",
    ]
    assert rules.read_text() == "# 規約\n\n- pnpm だけを使う。\n"


def test_promote_names_its_suggestion_and_writes_nothing_unasked(box, rules):
    leave_draft(box.project)
    assert (
        "Promote it to claude-md? Not approved"
        in box.run("promote", "generate-first", code=1).stderr
    )
    assert f"+- {LESSON}" in box.run("promote", "generate-first", "--dry-run").stdout
    assert rules.read_text() == OLD
    assert box.json("promote", "generate-first", "--force")["to"] == "claude-md"
    assert LESSON in rules.read_text()
