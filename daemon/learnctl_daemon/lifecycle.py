"""Starting the daemon's tasks, keeping them alive, and stopping cleanly."""

import gc
import os
import signal
import sqlite3
import sys

import anyio

from learnctl_daemon import logs, server, supervision
from learnctl_daemon.app import App
from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Task, name_of
from learnctl_daemon.logs import log
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_protocol.wire import RELEASE
from learnctl_state.clock import system_clock
from learnctl_state.opening import close_store

RESTART_SECONDS = 10


def run(paths: Paths) -> int:
    """Returns the exit code, which is not 0 if the daemon wants to be started again."""
    logs.configure(paths)
    return anyio.run(_serve, paths)


async def _serve(paths: Paths) -> int:
    backends = Backends()
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        try:
            app = App(paths, system_clock, backends)
        except (sqlite3.Error, OSError) as error:
            message = f"Cannot open the store in {paths.data}: {error}."
            raise Refusal(message, "`learnctl doctor` checks the disk and permissions.") from error
        core = app.core
        gc.freeze()  # a full collection would otherwise walk every module while a hook waits
        sys.setswitchinterval(0.0002)  # and a busy thread would take 5 ms at each of its calls

        async def stop_on_signal() -> None:
            await anext(signals)
            core.stop()

        try:
            with server.listening(paths) as listener:
                # Whoever started us on demand passed a lock as standard input, which keeps other
                # hooks from starting a second daemon until this one listens.
                with open(os.devnull) as nothing:
                    os.dup2(nothing.fileno(), 0)
                log.info("daemon.started", pid=os.getpid(), release=RELEASE)
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(stop_on_signal)
                    tasks.start_soon(supervision.beat, core)
                    tasks.start_soon(_keep_alive, core, lambda _: server.serve(app, listener))
                    for task in app.features.tasks():
                        tasks.start_soon(core.as_writer, _keep_alive(core, task))
                    await core.stopping.wait()
                    tasks.cancel_scope.cancel()
        finally:
            await core.end_late_work()
            backends.close()
            close_store(core.store)
    log.info("daemon.stopped")
    return core.exit_code


async def _keep_alive(core: Core, task: Task) -> None:
    while True:
        with core.guard("task.failed", task=name_of(task)):
            return await task(core)
        await anyio.sleep(RESTART_SECONDS)
