"""The checks of `doctor`, with causes before their effects."""

from collections.abc import Iterator

from learnctl_client.setup import agents
from learnctl_client.setup.checks import claude, codex, daemon, storage
from learnctl_client.setup.checks.check import Check
from learnctl_learning.steps.steps import CLAUDE_CODE, CODEX
from learnctl_protocol.errors import Refusal, refusing
from learnctl_protocol.paths import Paths

_ALL = {
    "config": storage.config_file,
    "permissions": storage.permissions,
    "disk": storage.disk,
    "database": storage.database,
    "git": daemon.git,
    "service": daemon.service,
    "daemon": daemon.daemon,
}


def run_all(paths: Paths, *, call: bool) -> Iterator[Check]:
    for name, checks in _ALL.items():
        yield from _run(name, checks(paths))
    yield from _run("profiles", _agents(paths))
    if call:
        yield from _run("call", daemon.trial_call())


def _agents(paths: Paths) -> Iterator[Check]:
    known = agents.known(paths) or agents.here(paths)[:1]
    active = [each for each in known if each.active] or known[:1]
    if any(each.agent == CLAUDE_CODE for each in active):
        yield from _run("Claude Code", claude.release(paths))
    for each in active:
        if len(active) > 1 or each.private:
            note = ", kept from the model" if each.private else ""
            yield Check("profile", "ok", each.title + note)
        if each.agent == CODEX:
            yield from _run("Codex", codex.hooks(paths, each.path))
        else:
            yield from _run("plugin", claude.installed_plugin(paths, each.path))
            yield from _run("hooks", claude.hooks(paths, each.path))
            yield from _run("ECC", claude.ecc_observer(each.path))
    for each in filter(agents.is_present, agents.here(paths)):
        if not agents.listed(each, known):
            fix = f"`learnctl install --agent {each.agent}` in this shell adds it."
            yield Check("profile", "warn", f"{each.title} is not read or served.", fix)


def _run(name: str, checks: Iterator[Check]) -> Iterator[Check]:
    try:
        with refusing("use", hint="`ls -ld` shows its owner and permissions."):
            yield from checks
    except Refusal as refusal:
        message = "\n".join(filter(None, (refusal.message, refusal.detail)))
        yield Check(name, "fail", message, refusal.hint)
