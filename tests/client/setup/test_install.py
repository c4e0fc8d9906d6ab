"""`install` and `uninstall` with no service manager."""

import json
import subprocess

import pytest

from learnctl_client.setup.shebang import repair
from tests.support.sandbox import LEARNCTL, tree, write
from tests.support.service import fake_claude, program
from tests.support.skills import install_plugin, write_skill

INSTALL = ("install", "--no-service")
MINE = '# Mine\npreset = "gentle"  # slow\n'


def test_a_dry_run_says_what_is_sent_and_spent_and_writes_nothing(box):
    before = tree(box.root)
    said = box.run(*INSTALL, "--dry-run", "--backend", "claude-cli").stdout
    assert f"excerpts of your sessions, skills and instructions to {box.model.url}." in said
    assert "At most 20 calls in five hours, and $2.00 and 2,000,000 tokens a day" in said
    assert "create  ~/.claude/skills/learnctl/hooks/hooks.json" in said
    assert tree(box.root) == before


def test_yes_changes_no_config_and_chooses_no_backend_for_a_key_it_finds(box):
    write(box.paths.config, MINE)
    box.session().chat("one", "two")
    said = box.run(*INSTALL, "--yes").stdout
    assert "1 session in 1 project, nothing unread" in said
    assert "learnctl config set reflect inline" in said
    assert (box.paths.config.read_text(), box.paths.api_key.exists()) == (MINE, False)
    assert "No file needs changing." in box.run(*INSTALL, "--yes").stdout


def test_a_typed_key_is_saved_privately_and_used(box):
    box.configure(model={"backend": None}, passes={"scout": False}, reflect="off")
    said = box.run(*INSTALL, stdin="Anthropic\n typed-key \ny\n").stdout
    assert "typed-key" not in said + box.paths.config.read_text()
    assert box.paths.api_key.stat().st_mode & 0o777 == 0o600
    box.session().chat("one", "two")
    box.run("run-now", "distill")
    assert box.model.requests[0].headers["authorization"] == "Bearer typed-key"


def test_with_no_backend_it_offers_inline_reflection(box):
    write(box.paths.config, MINE)
    box.run(*INSTALL, stdin="\ny\ny\n")
    assert box.paths.config.read_text() == f'{MINE}reflect = "inline"\n'


@pytest.mark.parametrize(
    ("answers", "words"),
    [("", "give --yes"), ("none\nn\nn\n", ""), ("anthropic\nｓｋ－ａｎｔ\n", "not ASCII")],
)
def test_without_a_yes_nothing_is_written(box, answers, words):
    before = tree(box.root)
    said = box.run(*INSTALL, stdin=answers, code=1).stderr
    assert "Nothing was changed." in said
    assert words in said
    assert tree(box.root) == before


def test_a_daemon_that_cannot_start_leaves_nothing_installed(box):
    box.paths.database.mkdir()
    before = tree(box.home), box.paths.config.read_bytes()
    said = box.run(*INSTALL, "--yes", "--backend", "none", code=1).stderr
    assert "Cannot open the store" in said
    assert (tree(box.home), box.paths.config.read_bytes()) == before
    assert not (box.claude / "skills").exists()


@pytest.mark.parametrize(
    ("runtime", "reason"), [("tmp", "Failed to connect to bus"), ("gone", "XDG_RUNTIME_DIR")]
)
def test_with_no_service_manager_it_says_why_and_starts_on_demand(box, runtime, reason):
    program(box, "systemctl", "echo Failed to connect to bus >&2; exit 1")
    said = box.run("install", "--yes", env={"XDG_RUNTIME_DIR": str(box.root / runtime)}).stdout
    assert reason in said
    assert "hooks start the daemon on demand" in said
    assert box.daemon_is_running()
    assert not (box.home / ".config").exists()


def test_a_linked_claude_folder_and_config_stay_links(box):
    box.claude.rename(box.root / "dot files")
    box.claude.symlink_to(box.root / "dot files")
    box.paths.config.unlink()
    box.paths.config.symlink_to(write(box.root / "dot files/learnctl.toml", MINE))
    box.run(*INSTALL, "--yes", "--base-url", box.model.url, "--backend", "anthropic")
    assert (box.root / "dot files/skills/learnctl/hooks/hooks.json").exists()
    assert (box.root / "dot files/learnctl.toml").read_text().count('backend = "anthropic"\n')
    box.run("uninstall", "--yes", "--purge")
    assert box.claude.is_symlink()
    assert [str(path) for path in tree(box.root / "dot files")] == ["learnctl.toml"]


def test_printed_hooks_work_in_settings_and_do_not_run_twice(box, claude):
    printed = box.run("install", "--print-hooks").stdout
    assert not (box.claude / "skills").exists()
    write(box.claude / "settings.json", printed)
    box.run(*INSTALL, "--yes")
    box.run("remember", "Use pnpm here.")
    assert claude.ask("hello")[0].text.count("Use pnpm here.") == 1
    assert "Take learnctl's hooks out of" in box.run("uninstall", "--yes").stdout
    assert json.loads((box.claude / "settings.json").read_text()) == json.loads(printed)


def test_an_old_claude_code_is_pointed_to_the_printed_hooks(box):
    fake_claude(box, version="2.1.100")
    assert "--print-hooks" in box.run(*INSTALL, "--yes").stdout


def test_uninstall_takes_the_links_and_keeps_what_was_learned(box):
    write_skill(install_plugin(box.claude) / "skills/ship")
    before = tree(box.home)
    box.run(*INSTALL, "--yes")
    box.run("skills", "fork", "acme:ship")
    box.run("remember", "Use pnpm here.")
    assert (box.claude / "skills/acme:ship").is_symlink()
    assert "Nothing was changed." in box.run("uninstall", "--purge", code=1).stderr
    box.run("uninstall", stdin="y\n")
    assert (tree(box.home), list((box.claude / "skills").iterdir())) == (before, [])
    assert box.emit(box.session().payload("SessionStart")) == {}  # from a session still open
    box.run(*INSTALL, "--yes")
    assert "Use pnpm here." in box.run("lessons").stdout


def test_purge_removes_all_that_is_ours_and_nothing_else(box):
    write_skill(box.claude / "skills/learnctl")
    theirs = ["notes.txt", "logs/other.log", "library/book.pdf", "run/other.pid"]
    for name in theirs:
        write(box.paths.data / name, "theirs")
    box.run("remember", "Use pnpm here.")
    box.emit(box.session().payload("Stop"), env={"LEARNCTL_SKIP": "1"})
    assert "files that are not learnctl's" in box.run("uninstall", "--yes", "--purge").stdout
    assert sorted(map(str, tree(box.paths.data))) == sorted(theirs)
    assert (box.claude / "skills/learnctl/SKILL.md").exists()


@pytest.mark.parametrize("name", ["my tools", "道具 $x `y` it's 100%", "long" * 60])
def test_the_script_runs_from_any_folder(box, name):
    (box.root / name).symlink_to(LEARNCTL.parents[1])
    python = box.root / name / "bin/python"
    body = LEARNCTL.read_text().partition("import os")
    script = write(box.root / "learnctl", f"#!{python}\n{body[1]}{body[2]}")
    script.chmod(0o755)
    repair(script, str(python))
    assert subprocess.check_output([script, "--version"], env=box.env).startswith(b"learnctl ")
