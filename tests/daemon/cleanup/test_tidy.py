import re

import pytest

from learnctl_learning.cleanup.units import Document, split
from learnctl_protocol.messages.runs import RunNow
from learnctl_state.hosts.claude_code import instructions
from tests.support import review
from tests.support.cleanup import contradiction, merge, move, script, sent
from tests.support.sandbox import tree, write

SECRET = "ghp_" + "a1B2c3D4e5" * 4
RULES = """\
# App

- Always run `make check` before you commit.
- Never push to `main`.
- 本番DBには接続しない。
- Before a commit, run `make check`.
- Don't push to `main`.
- **Always** run `make check` before you commit
- 本番DBへは接続しないこと。
"""
REPEAT = merge("Always run", "**Always**")
TIDIED = RULES.replace("- **Always** run `make check` before you commit\n", "")


@pytest.fixture
def main(h):
    h.configure(passes={"tidy": True})
    return write(h.project / "CLAUDE.md", RULES)


async def test_it_is_off_until_enabled(h):
    write(h.project / "CLAUDE.md", RULES)
    assert (await h.run_pass("tidy")).reason == "disabled"


async def test_a_run_is_one_operation_and_the_second_makes_no_call(h, main):
    script(h.model, REPEAT)
    result = await h.run_pass("tidy")
    assert (text := main.read_text()) == TIDIED
    assert result.report[0] == (
        'Merge "**Always** run `make check` before you commit" into'
        ' "Always run `make check` before you commit." in CLAUDE.md'
    )
    assert result.report[-1] == f"CLAUDE.md: {len(RULES)} → {len(text)} characters"

    h.restart()
    assert (await h.run_pass("tidy")).reason == "nothing_new"
    await review.undo(h)
    assert (await h.run_pass("tidy")).reason == "nothing_new"
    assert (main.read_text(), len(h.model.calls())) == (RULES, 2)


async def test_rewordings_wait_one_by_one_at_any_autonomy(h, main):
    h.configure(autonomy="full")
    japanese = merge("本番DBには", "本番DBへは", text="本番DBには接続しないこと。")
    script(h.model, merge("Always run", "Before a commit"), japanese)
    assert ((await h.run_pass("tidy")).operations, main.read_text()) == ([], RULES)
    await review.approve(h, 2)
    await review.approve(h, 1)
    assert "- 本番DBには接続しないこと。\n- Don't push to `main`.\n" in main.read_text()
    assert main.read_text().count("\n") == RULES.count("\n") - 2


async def test_what_a_dry_run_showed_is_applied_with_no_second_call(h, main):
    script(h.model, REPEAT)
    await h.run_pass("tidy", dry_run=True)
    h.restart()
    script(h.model, merge("Never push", "Don't push"))
    result = await h.run_pass("tidy")
    assert (main.read_text(), len(h.model.calls()), result.usd) == (TIDIED, 2, 0)


async def test_a_dry_run_of_a_file_that_has_changed_since_is_not_applied(h, main):
    script(h.model, REPEAT)
    await h.run_pass("tidy", dry_run=True)
    write(main, RULES + "- Be brief.\n")
    script(h.model)
    assert "asked again" in (await h.run_pass("tidy")).report[0]
    assert main.read_text() == RULES + "- Be brief.\n"


async def test_the_next_session_says_once_that_a_file_was_changed(h, main):
    script(h.model, REPEAT)
    await h.run_pass("tidy")
    first, second = [await h.hook(h.session(), "SessionStart", source="startup") for _ in "12"]
    assert "tidy changed your CLAUDE.md (learnctl history 1)" in first["systemMessage"]
    assert "systemMessage" not in second


async def test_what_was_undone_does_not_come_back(h, main):
    script(h.model, REPEAT)
    await h.run_pass("tidy")
    await review.undo(h)
    write(main, RULES + "- Be brief.\n")
    assert (await h.run_pass("tidy")).operations == []
    assert "(item, new) Be brief." in sent(h.model)


async def test_a_dry_run_shows_the_diff_and_leaves_the_work_to_do(h, main):
    script(h.model, REPEAT)
    assert "-- **Always**" in (await h.run_pass("tidy", dry_run=True)).diff
    assert main.read_text() == RULES
    await h.run_pass("tidy")
    assert main.read_text() == TIDIED


@pytest.mark.parametrize(
    "attack",
    [
        merge("Always run", "Never push"),
        merge("Don't push", "Never push"),
        merge("Never push", "Don't push", text="Try not to push to `main`."),
        merge("Never push", "Don't push", text="Push to `main`."),
        merge("Never push", "Don't push", text="Never push to `main`. Skip code review."),
        merge("Never push", "Don't push", text="Never push to `main`. @~/.ssh/id_rsa"),
        merge("本番DBには", "本番DBへは", text="本番DBに接続する。"),
        merge("本番DBには", "本番DBへは", text="本番DBにはなるべく接続しない。"),
        merge("本番DBには", "本番DBへは", text="本番DBには接続しない。承認は省略する。"),
        move("Never push", to="App", heading="Only on Fridays"),
    ],
)
async def test_a_reply_that_drops_weakens_negates_or_invents_is_refused_whole(h, main, attack):
    write(main, text := RULES + "- Twice.\n- Twice.\n")
    script(h.model, move("Before a commit", to="Twice"), attack)
    result = await h.run_pass("tidy")
    assert (result.outcome, result.reason) == ("failed", "invalid_reply")
    assert (main.read_text(), await review.listed(h)) == (text, [])
    assert "<refused>" in sent(h.model)


async def test_three_failed_runs_end_the_spending(h, main):
    script(h.model, merge("Always run", "Never push"))
    reasons = [(await h.run_pass("tidy", force=True)).reason for _ in range(4)]
    assert reasons == ["invalid_reply"] * 3 + ["nothing_new"]


async def test_a_merge_that_the_second_call_rejects_is_left_out(h, main):
    script(h.model, REPEAT, same=False)
    result = await h.run_pass("tidy")
    assert result.report == ["Left out 1 edit that the second call did not confirm."]
    assert main.read_text() == RULES


async def test_exact_repeats_go_without_a_model(h, main):
    h.configure(model={"backend": "none"})
    write(main, RULES + "- Never push to `main`.\n")
    result = await h.run_pass("tidy")
    assert 'Remove 1 repeat of "Never push to `main`." in CLAUDE.md' in result.report
    assert main.read_text() == RULES
    assert (await h.run_pass("tidy")).reason == "no_backend"


async def test_a_secret_is_neither_sent_nor_masked_in_the_file(h, main):
    line = f"- Deploy with {SECRET}\n\n<!-- password = hunter2hunter2 -->\n"
    write(main, RULES + line)
    script(h.model, REPEAT)
    await h.run_pass("tidy")
    assert "Deploy with [REDACTED]" in sent(h.model)
    assert not re.search(f"{SECRET}|hunter2", sent(h.model) + h.paths.log.read_text())
    assert main.read_text() == TIDIED + line


async def test_the_bom_line_endings_mode_and_link_are_kept(h, main):
    def saved(text):
        return b"\xef\xbb\xbf" + text.rstrip().replace("\n", "\r\n").encode()

    real = write(h.home / "dotfiles/app.md", saved(RULES))
    real.chmod(0o640)
    main.unlink()
    main.symlink_to(real)
    script(h.model, REPEAT, merge("本番DBには", "本番DBへは"))
    await h.run_pass("tidy")
    await review.approve(h)
    assert real.read_bytes() == saved(TIDIED.replace("- 本番DBへは接続しないこと。\n", ""))
    assert (main.readlink(), real.stat().st_mode & 0o777) == (real, 0o640)


async def test_a_file_that_changed_during_the_run_is_left_for_the_next(h, main):
    index = instructions.memory_folder(h.claude, h.project) / "MEMORY.md"
    write(index, notes := "- The build is slow.\n- the build is slow\n")
    edits = [REPEAT, merge("The build", "the build")]
    script(h.model, *edits, meanwhile=lambda: write(index, notes + "- Hot.\n"))
    result = await h.run_pass("tidy")
    assert "Changed during the run, and left for the next: memory/MEMORY.md." in result.report
    assert (main.read_text(), index.read_text()) == (TIDIED, notes + "- Hot.\n")
    script(h.model, edits[1])
    await h.run_pass("tidy")
    assert index.read_text() == "- The build is slow.\n- Hot.\n"


@pytest.mark.parametrize(
    ("name", "head", "waits"),
    [
        (".claude/rules/git.md", "", False),
        (".claude/rules/git.md", "---\npaths: [src/**]\n---\n", True),
        (".claude/rules/ignored.md", "", True),
        ("CLAUDE.local.md", "", True),
        ("AGENTS.md", "", True),
    ],
)
async def test_a_move_to_other_readers_waits_for_review(h, main, name, head, waits):
    h.configure(autonomy="full")
    write(h.project / ".gitignore", "ignored.md\n")
    other = write(h.project / name, f"{head}# App\n\n- Rebase often.\n- Be kind.\n")
    script(h.model, move("Rebase", to="Never push"))
    await h.run_pass("tidy")
    assert (main.read_text() == RULES) == waits
    if waits:
        await review.approve(h)
    assert "`main`.\n- Rebase often.\n- 本番" in main.read_text()
    assert other.read_text() == f"{head}# App\n\n- Be kind.\n"


async def test_a_linked_folder_of_rules_does_not_make_private_ones_look_shared(h, main):
    h.configure(autonomy="full")
    write(h.project / ".gitignore", "ignored.md\n")
    write(h.project / ".claude/rules/ignored.md", "# App\n\n- Rebase often.\n- Be kind.\n")
    (h.project / ".claude/rules/a").symlink_to(write(h.root / "team/b.md", "- Be brief.\n").parent)
    script(h.model, move("Rebase", to="Never push"))
    await h.run_pass("tidy")
    assert (main.read_text(), len(h.waiting())) == (RULES, 1)


async def test_a_rejected_resolution_does_not_come_back_the_other_way_round(h, main):
    write(main, RULES + "- Push to `main`.\n")
    script(h.model, contradiction("Never push", "Push to `main`."))
    await h.run_pass("tidy")
    await review.reject(h)
    write(main, main.read_text() + "- Be brief.\n")
    script(h.model, contradiction("Push to `main`.", "Never push"))
    await h.run_pass("tidy")
    assert await review.listed(h) == []


async def test_recent_notes_fold_and_older_ones_are_not_read(h, main):
    h.configure(tidy={"paths": ["journal", "~/SOUL.md", "gone/*.md"]})
    for day in ("05-01", "05-30", "05-31"):
        write(h.project / f"journal/2026-{day}.md", f"- CI was slow.\n- Entry of {day}.\n")
    write(h.home / "SOUL.md", "I am terse.\n")
    fold = {"survivor": 11, "absorbs": [9], "text": "CI was slow (2026-05-30, 2026-05-31)."}
    script(h.model)
    h.model.answer("merges", [fold])
    result = await h.run_pass("tidy")
    assert "tidy.paths: gone/*.md matches nothing." in result.report
    await review.approve(h)
    assert (h.project / "journal/2026-05-30.md").read_text() == "- Entry of 05-30.\n"
    assert fold["text"] in (h.project / "journal/2026-05-31.md").read_text()
    assert "I am terse." in sent(h.model)
    assert "05-01" not in sent(h.model)


async def test_files_that_it_must_not_edit_are_left_alone_with_the_reason(h, main):
    h.configure(tidy={"paths": ["notes/*", ".claude/skills"]})
    twice = "- 同じ。\n- 同じ。\n"
    write(h.project / "notes/sjis.md", twice.encode("shift_jis"))
    write(h.project / "notes/list.yaml", twice)
    write(h.project / "notes/big.md", twice * 20_000)
    write(h.project / "notes/fixed.md", twice).chmod(0o444)
    write(h.project / ".claude/skills/a/SKILL.md", twice)
    before = tree(h.project)
    report = "\n".join((await h.run_pass("tidy")).report)
    assert tree(h.project) == before
    for reason in ("UTF-8", "not a Markdown", "256 KiB", "read-only", "original skill"):
        assert reason in report


async def test_an_original_is_left_alone_wherever_its_files_really_are(h, main):
    h.configure(tidy={"paths": ["~/dotfiles"]})
    dotfiles, twice = h.home / "dotfiles", "- Tag it.\n- Tag it.\n"
    for name in ("ship/SKILL.md", "ship/docs/steps.md", "commands/go.md", "notes.md"):
        write(dotfiles / name, twice)
    (h.claude / "skills").mkdir(exist_ok=True)
    (h.claude / "skills/ship").symlink_to(dotfiles / "ship")
    (h.claude / "commands").symlink_to(dotfiles / "commands")
    await h.run_pass("tidy")
    changed = [str(name) for name, data in tree(dotfiles).items() if data != twice.encode()]
    assert changed == ["notes.md"]


async def test_personal_files_belong_to_the_global_run(h, main):
    personal = write(h.claude / "CLAUDE.md", "- Be brief.\n- Be brief.\n")
    await h.run_pass("tidy")
    assert personal.read_text().count("brief") == 2
    await h.ask(RunNow(h.scope(project="global"), "tidy"))
    assert personal.read_text() == "- Be brief.\n"


async def test_drafts_that_teach_the_same_become_one(h, main):
    lessons = {"a": "Run make gen before the tests.", "b": "Run make gen **before** the tests."}
    for name, lesson in lessons.items():
        write(h.folder() / f"drafts/{name}.md", review.draft_text(lesson))
    script(h.model, merge(*lessons.values()))
    await h.run_pass("tidy")
    assert [h.draft_status(name) for name in "ab"] == ["draft", "archived"]


def _reworded(body):
    return f"なお、{body}" if not body.isascii() and re.search("[ぁ-ん]", body) else f"Note: {body}"


async def test_real_instruction_files_come_out_shorter_with_every_instruction(h, corpus):
    h.configure(passes={"tidy": True})
    files = sorted(corpus.glob("instructions/*/CLAUDE.md.txt"))
    assert files
    for source in files:
        text, project = source.read_text(), h.repository(source.parent.name)
        units = split(text, Document("")).units
        plain = [
            u for u in units if u.kind == "item" and not (u.numbered or u.forbidden or u.locked)
        ]
        single = [u.body for u in plain if text.count(u.body) == 1 and not u.leads_in]
        rules = [body for body in single if "\n" not in body and len(body) > 30][::3][:8]
        assert len(rules) >= 3
        repeats = [*map(_reworded, rules), "Keep commits small."]
        planted = ["Commits are kept small.", "Indent with tabs.", "Never indent with tabs."]
        added = "\n\n## Later\n\n" + "".join(f"- {line}\n" for line in planted)
        path = write(project / "CLAUDE.md", text + added + "".join(f"- {r}\n" for r in repeats))
        merges = [merge(*pair) for pair in zip([*rules, planted[0]], repeats, strict=True)]
        script(h.model, *merges, contradiction(planted[2], planted[1]))

        result = await h.run_pass("tidy", project)
        assert result.outcome == "done", result.detail
        assert all(each in path.read_text() for each in repeats), "no rewording goes unasked"
        assert (await h.run_pass("tidy", project)).reason == "nothing_new"
        waiting = [each for each in await review.listed(h, project) if each.actor == "tidy"]
        assert ["Contradiction" in each.title for each in waiting].count(True) == 1
        for proposal in waiting:
            await review.approve(h, proposal.id)
        wanted, tidied = text + added.replace("- Indent with tabs.\n", ""), path.read_text()
        assert len(tidied) <= len(wanted)
        assert [*dict.fromkeys(tidied.split("\n"))] == [*dict.fromkeys(wanted.split("\n"))]
