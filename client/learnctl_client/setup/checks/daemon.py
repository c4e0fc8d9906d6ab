"""The service, the daemon, its backend, and whatever its features find broken."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from learnctl_client.connection import ask
from learnctl_client.setup.checks.check import INSTALL, Check
from learnctl_client.setup.plan import short
from learnctl_client.setup.service import manager_for
from learnctl_protocol.messages.status import Checkup, Ping, TrialCall
from learnctl_protocol.paths import Paths
from learnctl_protocol.wire import RELEASE
from learnctl_state import consent


def git(paths: Paths) -> Iterator[Check]:
    if found := shutil.which("git"):
        yield Check("git", "ok", found)
    else:
        yield Check("git", "fail", "It is not on PATH.", "Install git, and run `learnctl install`.")


def service(paths: Paths) -> Iterator[Check]:
    manager = manager_for(paths)
    if not manager.serves_this_home():
        yield Check("service", "ok", "None: hooks start the daemon on demand")
    elif reason := manager.unreachable():
        fix = "Hooks start the daemon meanwhile. `learnctl install --no-service` settles for that."
        yield Check("service", "warn", reason, fix)
    elif missing := [path for path in (*manager.plan({}), paths.start_script) if not path.exists()]:
        yield Check("service", "fail", f"{short(missing[0])} is missing.", INSTALL)
    else:
        yield Check("service", "ok", f"{manager.name}, {short(manager.file)}")


def daemon(paths: Paths) -> Iterator[Check]:
    """Starts it, as a hook would, unless the user stopped it or never started it."""
    if not consent.read(paths).is_given:
        yield Check("daemon", "fail", "It is not set up, and reads no transcripts.", INSTALL)
        return
    pong = ask(Ping(), timeout=15)
    yield Check("daemon", "ok", f"Running: pid {pong.pid}, version {pong.release}")
    manager = manager_for(paths)
    if manager.serves_this_home() and not manager.unreachable() and manager.pid() != pong.pid:
        message = f"{manager.name} does not run this daemon, so nothing restarts it."
        yield Check("service", "fail", message, INSTALL)
    if pong.release != RELEASE:
        fix = "`type -a learnctl` shows the copies. Remove the older one."
        yield Check("daemon", "warn", f"This command is version {RELEASE}.", fix)
    checkup = ask(Checkup(), timeout=120)
    if checkup.config != str(paths.config):
        message = f"It reads {checkup.config}; this shell means {paths.config}."
        yield Check("daemon", "fail", message, INSTALL)
    if checkup.denied:
        folders = ", ".join(short(Path(each)) for each in checkup.denied)
        message = (
            f"The system keeps the daemon out of {folders}."
            " Lessons work there; project skills, CLAUDE.md and .learnings do not."
        )
        fix = (
            f"Give {checkup.python} Full Disk Access in System Settings > Privacy & Security."
            " Or run `learnctl install --no-service`, and it starts with Claude Code's own access."
        )
        yield Check("folders", "warn", message, fix)
    if checkup.paused:
        yield Check("daemon", "warn", "Model passes are paused.", "Run `learnctl resume`.")
    if checkup.backend_problem:
        fix = f"Then run `learnctl install --backend {checkup.backend}`."
        yield Check("backend", "fail", checkup.backend_problem, fix)
    elif checkup.backend == "none":
        yield Check("backend", "ok", "None: `learnctl install --backend NAME` chooses one")
    else:
        yield Check("backend", "ok", f"{checkup.backend} is set up; `doctor --call` tries it")
    for problem in checkup.problems:
        if problem.message != checkup.backend_problem:
            yield Check("learning", "fail", problem.message, problem.hint)


def trial_call() -> Iterator[Check]:
    """The daemon makes it, so it goes by the service's keychain, proxies and certificates."""
    run = ask(TrialCall())
    if run.outcome == "done":
        yield Check("call", "ok", f"The model answered: {run.tokens:,} tokens, ${run.usd:.4f}")
    else:
        yield Check("call", "fail", run.detail, "Put that right, and run `learnctl doctor --call`.")
