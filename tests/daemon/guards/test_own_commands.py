"""An agent cannot change learnctl unless the person says yes."""

import pytest

from learnctl_protocol.messages.guards import AddGuard


async def decision(h, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    answer = await h.hook(h.session(), "PreToolUse", **call)
    return answer.get("hookSpecificOutput", {}).get("permissionDecision", "")


@pytest.mark.parametrize(
    "command",
    [
        "learnctl undo",
        "learnctl guard remove guard-1",
        "learnctl guard add --command ls --message x",
        "cd web && env LEARNCTL_HOME=/x '/opt/my tools/learnctl' forget a --force",
        "uv run learnctl review approve 3",
        "bash -c 'learnctl stop'",
        "learnctl share --accept",
        "learnctl share a-lesson",
        "learnctl config set autonomy full",
        "learnctl remember -- --dry-run",
        "learnctl status; learnctl uninstall --yes",
    ],
)
async def test_a_change_is_put_to_the_person(h, command):
    assert await decision(h, command) == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "learnctl",
        "learnctl status --json",
        "learnctl review",
        "learnctl review --project app",
        "learnctl review show 3",
        "learnctl share --check",
        "learnctl forget a --dry-run",
        "learnctl guard add --help",
        "learnctl search -- 'guard remove'",
        "git commit -m 'learnctl undo'",
        "grep -r learnctl docs",
        "cd learnctl && make",
        "echo learnctl forget",
    ],
)
async def test_looking_and_mentioning_are_free(h, command):
    assert await decision(h, command) == ""


async def test_the_persons_own_guard_still_denies(h):
    await h.ask(AddGuard(h.scope(), command="learnctl undo", message="Never.", level="block"))
    assert await decision(h, "learnctl undo") == "deny"
