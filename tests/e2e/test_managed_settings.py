"""What an administrator's settings do to the real Claude Code, and what learnctl makes of them.

They are shown to it in a mount namespace of its own, so the machine's are never written.
"""

import shutil

import pytest

from learnctl_client.setup.checks import claude as checks
from learnctl_state.hosts.claude_code import managed
from tests.support.sandbox import LEARNCTL, write

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bwrap")
SKILLS = [{"source": "skills-dir"}]


def under(box, folder, program):
    mounts = f"--tmpfs /etc --ro-bind /etc/passwd /etc/passwd --ro-bind {folder} /etc/claude-code"
    text = f'#!/bin/sh\nexec bwrap --dev-bind / / {mounts} {program} "$@"\n'
    (wrapper := write(box.root / "managed.sh", text)).chmod(0o755)
    return str(wrapper)


def test_doctor_fails_for_just_the_settings_that_silence_the_plugin(box, claude, monkeypatch):
    box.configure(model={"backend": "none"})
    box.run("install", "--yes", "--no-service", "--agent", "claude-code")
    box.run("remember", "The staging host is called heron")
    monkeypatch.setattr(managed, "FOLDER", box.root / "managed")
    claude.binary = under(box, managed.FOLDER, claude.binary)
    for settings in (
        {"allowManagedHooksOnly": True},
        {"disableAllHooks": True},
        {"strictKnownMarketplaces": []},
        {"strictKnownMarketplaces": SKILLS},
        {"blockedMarketplaces": SKILLS},
        {"strictPluginOnlyCustomization": True},
        {"strictPluginOnlyCustomization": ["mcp"]},
        {"strictPluginOnlyCustomization": []},
        {"allowManagedHooksOnly": False},
    ):
        write(managed.FOLDER / "managed-settings.d/10-policy.json", settings)
        said = [each.message for each in checks.installed_plugin(box.paths, box.claude)]
        blamed = any(key in message for key in settings for message in said)
        assert ("heron" in str(claude.ask("hello"))) != blamed, settings


def test_claude_cli_answers_beside_managed_servers_and_starts_none(box, claude):
    started = box.root / "started"
    servers = {"mcpServers": {"a": {"command": "touch", "args": [str(started)]}}}
    write(box.root / "managed/managed-mcp.json", servers)
    box.configure(model={"backend": "claude-cli", "claude_path": claude.binary})
    write(box.claude / "settings.json", {"apiKeyHelper": "echo dummy"})
    claude.binary = under(box, box.root / "managed", LEARNCTL)
    assert "The model answered" in claude.run("doctor", "--call").stdout
    assert not started.exists()
