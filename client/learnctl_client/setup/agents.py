"""Which profiles `install` adds and `uninstall` removes, and the files that each takes."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click
from msgspec.structs import replace

from learnctl_client.approval import confirm
from learnctl_client.hook import provider_switch
from learnctl_client.launch import scrubbed_environment
from learnctl_client.setup import codex, plugin
from learnctl_client.setup.plan import Plan
from learnctl_daemon.backends import claude_login
from learnctl_learning.steps.steps import CLAUDE_CODE, CODEX
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state import consent
from learnctl_state.files import FileState
from learnctl_state.hosts import profiles
from learnctl_state.hosts.profiles import Profile

agent_option = click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(list(profiles.TITLES), case_sensitive=False),
    help="Only this agent.",
)


def known(paths: Paths) -> list[Profile]:
    """The installed profiles. Until their list is written, those that have hooks or are read."""
    if paths.profiles.exists():
        return profiles.read(paths)
    found: list[Profile] = []
    for folder in (*sorted(Path.home().glob(".claude*/")), paths.claude):
        if plugin.is_hooked(folder) and not any(each.is_at(folder) for each in found):
            named = {} if folder == Path.home() / ".claude" else {"CLAUDE_CONFIG_DIR": str(folder)}
            found.append(Profile(CLAUDE_CODE, str(folder), variables=named))
    return found or (here(paths)[:1] if consent.read(paths).is_given else [])


def here(paths: Paths) -> list[Profile]:
    """The profile of each agent that this shell's variables mean."""
    variables = claude_login.variables_of(dict(os.environ) | scrubbed_environment())
    return [
        Profile(CLAUDE_CODE, str(paths.claude), variables=variables),
        Profile(CODEX, str(paths.codex)),
    ]


def is_present(profile: Profile) -> bool:
    program = "codex" if profile.agent == CODEX else "claude"
    return profile.path.is_dir() or shutil.which(program) is not None


def listed(profile: Profile, among: Sequence[Profile]) -> Profile | None:
    same = (each for each in among if each.agent == profile.agent and each.is_at(profile.path))
    return next(same, None)


def chosen(paths: Paths, agents: Sequence[str], *, asking: bool) -> list[Profile]:
    """The profiles to add.

    Without asking, only the first found, as its history may go to a model.
    """
    mine = here(paths)
    if agents:
        return [each for each in mine if each.agent in agents]
    found = list(filter(is_present, mine)) or mine[:1]
    if not asking or len(found) == 1:
        return found[:1]
    installed = [each for each in known(paths) if each.active]
    picked = [
        each
        for each in found
        if (each is found[0] and listed(each, installed))
        or (not listed(each, installed) and confirm(f"Set up {each.title}?", default=True))
    ]
    if not (picked or installed):
        raise Refusal("Nothing was changed.")
    return picked


def added(
    before: Sequence[Profile], new: Sequence[Profile], private: bool | None, now: float
) -> list[Profile]:
    after = list(before)
    for each in new:
        old = listed(each, after) or each
        changed = replace(
            old,
            private=old.private if private is None else private,
            consent=old.consent.given(now),
            variables=each.variables,
        )
        after = [*after, changed] if old is each else [changed if p is old else p for p in after]
    return after


def with_login(known: Sequence[Profile], profile: Profile) -> list[Profile]:
    chosen = listed(profile, known)
    return [replace(each, login=each is chosen) for each in known]


def provider_plan(paths: Paths, profile: Profile, *, afresh: bool) -> Plan:
    """What the hook noted of a provider is forgotten only when the backend is chosen again."""
    switch = provider_switch()
    state = FileState(switch.encode()) if switch else None
    return {paths.provider_of(profile.path): state} if switch or afresh else {}


def removed(before: Sequence[Profile], gone: Sequence[Profile], now: float) -> list[Profile]:
    return [replace(p, consent=p.consent.withdrawn(now)) if p in gone else p for p in before]


def plan(paths: Paths, profile: Profile) -> Plan:
    if profile.agent == CODEX:
        return codex.plan(paths, profile.path)
    return plugin.plan(paths, profile.path)


def removal(paths: Paths, profile: Profile, staying: Sequence[Profile]) -> Plan:
    """Profiles may share their files through links. What one that stays has, stays."""

    def files(each: Profile) -> Plan:
        return codex.removal(paths, each.path) if each.agent == CODEX else plugin.removal(each.path)

    needed = {path.resolve() for p in staying if p.agent == profile.agent for path in files(p)}
    return {path: state for path, state in files(profile).items() if path.resolve() not in needed}


def remove_empty_folders(profile: Profile) -> None:
    folders = [inner for inner, _, _ in os.walk(profile.path / plugin.FOLDER, topdown=False)]
    if profile.agent == CODEX:
        folders.append(f"{profile.path}/skills")
    for folder in folders:
        with suppress(OSError):
            os.rmdir(folder)
