"""Installing for several agents and profiles, and removing one."""

import json

import pytest

from learnctl_state.hosts.codex import hook_file
from tests.support.codex import Rollout
from tests.support.sandbox import tree, write
from tests.support.skills import write_skill
from tests.support.transcripts import Session

OWN = {"hooks": [{"type": "command", "command": "notify-send 完了"}]}
THEIRS = json.dumps({"description": "mine", "hooks": {"Stop": [OWN], "PreCompact": []}}, indent=4)
WORK = {"CLAUDE_CONFIG_DIR": "~/.claude-work"}


def install(box, *words, **options):
    return box.run("install", "--yes", "--no-service", *words, **options)


def agents(box):
    return {each["title"]: each["sessions"] for each in box.json("status")["agents"]}


def found(box, name):
    checks = box.json("doctor", code=None)["checks"]
    return [(each["status"], each["message"]) for each in checks if each["name"] == name]


@pytest.mark.parametrize(
    "data",
    [THEIRS.encode(), THEIRS.replace("\n", "\r\n").encode("utf-8-sig"), b"", None],
    ids=["plain", "windows", "empty", "none"],
)
def test_codexs_file_keeps_its_own_hooks_and_gets_its_bytes_back(box, data):
    file = write(box.home / ".codex/config.toml", "").with_name("hooks.json")
    if data is not None:
        write(file, data).chmod(0o600)
    before = tree(box.home)
    assert "/hooks" in install(box, "--agent", "codex").stdout
    once = file.read_bytes()
    stop = json.loads(once)["hooks"]["Stop"]
    assert stop[:-1] == [OWN] * bool(data)
    assert "emit --agent codex" in stop[-1]["hooks"][0]["command"]
    install(box, "--agent", "codex")
    assert file.read_bytes() == once
    box.run("uninstall", "--yes")
    assert tree(box.home) == before
    assert data is None or file.stat().st_mode & 0o777 == 0o600


def test_a_linked_file_stays_linked_and_a_later_edit_stays(box):
    real = write(box.home / "dotfiles/hooks.json", THEIRS)
    (box.home / ".codex").mkdir()
    (box.home / ".codex/hooks.json").symlink_to(real)
    install(box, "--agent", "codex")
    edited = json.loads(real.read_bytes())
    edited["hooks"]["SessionStart"][0]["hooks"] += OWN["hooks"]
    write(real, edited)
    box.run("uninstall", "--yes", "--agent", "codex")
    assert (box.home / ".codex/hooks.json").is_symlink()
    assert json.loads(real.read_bytes())["hooks"] == {"Stop": [OWN], "SessionStart": [OWN]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"hooks": {},}', "line 1"),
        ('{"hooks": {"Stop": [], "Stop": []}}', '"Stop" twice'),
        ('{"hooks": {"Stop": {"hooks": []}}}', "not of the form"),
        ("[]", "not of the form"),
    ],
)
def test_a_file_that_cannot_be_edited_is_named_and_nothing_changes(box, text, cause):
    write(box.home / ".codex/hooks.json", text)
    before = tree(box.home)
    assert cause in install(box, "--agent", "codex", code=1).stderr
    assert tree(box.home) == before


def test_a_plain_install_offers_codex_and_adds_it_only_on_a_yes(box):
    box.configure(model={"backend": "none"}, reflect="off")
    Rollout(box.home / ".codex", box.project).user("hello")
    assert "learnctl install --agent codex" in install(box).stdout
    assert agents(box) == {"Claude Code (~/.claude)": 0}
    assert "Set up Codex (~/.codex)?" in box.run("install", "--no-service", stdin="y\n\ny\n").stdout
    assert agents(box) == {"Claude Code (~/.claude)": 0, "Codex (~/.codex)": 1}


def test_doctor_follows_codexs_hooks_from_untrusted_to_gone(box):
    install(box, "--agent", "codex")
    file = box.home / ".codex/hooks.json"
    assert found(box, "Codex")[0][0] == "warn"
    events = "session_start subagent_start user_prompt_submit pre_tool_use post_tool_use stop"
    trust = "".join(
        f'[hooks.state."{file}:{event}:0:0"]\ntrusted_hash = "sha256:0"\n'
        for event in (*events.split(), "session_end")
    )
    write(file.with_name("config.toml"), trust)
    assert found(box, "Codex")[0][0] == "warn"  # it was trusted with another text, as before a move
    trust = "".join(
        f'[hooks.state."{file.parent}/{hook.name}"]\ntrusted_hash = "{hook.digest}"\n'
        for hook in hook_file.installed(file.parent).values()
    )
    write(file.with_name("config.toml"), trust)
    assert found(box, "Codex") == [("ok", "~/.codex/hooks.json, trusted")]
    write(file.with_name("config.toml"), f"{trust}[features]\nhooks = false\n")
    assert found(box, "Codex") == [("fail", "All hooks are off.")]
    file.unlink()
    assert "has no hook for" in found(box, "Codex")[0][1]
    assert "lacks learnctl's hooks" in box.run("status").stdout


def test_each_profile_is_added_read_and_served_and_one_goes_alone(box):
    work = box.home / ".claude-work"
    write_skill(box.paths.library / "global/skills/ship")
    install(box)
    said = install(box, env=WORK).stdout
    assert "Claude Code (~/.claude-work): its text goes to anthropic" in said
    box.session().chat("personal")
    Session(work, box.project).chat("work")
    box.run("fixes")
    assert agents(box) == {"Claude Code (~/.claude)": 1, "Claude Code (~/.claude-work)": 1}
    assert all((each / "skills/ship").is_symlink() for each in (box.claude, work))

    box.run("uninstall", "--yes", "--profile", "~/.claude-work/")
    assert not (work / "skills").exists() or not list((work / "skills").iterdir())
    assert (box.claude / "skills/ship").is_symlink()
    meanwhile = Session(work, box.project).chat("while it was removed")
    assert box.emit(meanwhile.payload("SessionStart")) == {}
    assert list(agents(box)) == ["Claude Code (~/.claude)"]
    install(box, env=WORK)
    Session(work, box.project).chat("back again")
    box.run("fixes")
    assert agents(box)["Claude Code (~/.claude-work)"] == 1  # the first one's turns were purged


def test_a_profile_that_had_the_plugin_before_there_was_a_list_is_kept(box):
    install(box)
    box.paths.profiles.unlink()
    install(box, env=WORK)
    assert list(agents(box)) == ["Claude Code (~/.claude)", "Claude Code (~/.claude-work)"]


def test_profiles_that_share_their_skills_folder_keep_the_plugin(box):
    install(box)
    (box.home / ".claude-work").mkdir()
    (box.home / ".claude-work/skills").symlink_to(box.claude / "skills")
    install(box, env=WORK)
    box.run("uninstall", "--yes", "--profile", "~/.claude-work")
    assert found(box, "plugin") == [("ok", "~/.claude/skills/learnctl")]


def test_a_private_profile_stays_private_through_a_reinstall(box):
    assert "private, so nothing" in install(box, "--private", env=WORK).stdout
    box.run("uninstall", "--yes")
    assert "private, so nothing" in install(box, env=WORK).stdout
    assert "its text goes to" in install(box, "--no-private", env=WORK).stdout


def test_start_after_uninstall_reads_this_shells_profile_again(box):
    install(box, "--agent", "codex", "--agent", "claude-code")
    box.run("uninstall", "--yes")
    box.run("start")
    assert list(agents(box)) == ["Claude Code (~/.claude)"]


def test_what_is_not_installed_cannot_be_removed(box):
    install(box)
    said = box.run("uninstall", "--yes", "--agent", "codex", code=1).stderr
    assert "It is installed in: Claude Code (~/.claude)" in said
