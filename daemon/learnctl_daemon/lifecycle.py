"""Starting the daemon's tasks, keeping them alive, and stopping cleanly."""

import gc
import os
import signal
import sqlite3
import sys
from collections.abc import Awaitable, Callable

import anyio

from learnctl_daemon import logs, server, supervision
from learnctl_daemon.app import App
from learnctl_daemon.logs import log
from learnctl_daemon.registry import FEATURES
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_protocol.wire import RELEASE
from learnctl_state.clock import system_clock

RESTART_SECONDS = 10


def run(paths: Paths) -> int:
    """Returns the exit code, which is not 0 if the daemon wants to be started again."""
    logs.configure(paths)
    return anyio.run(_serve, paths)


async def _serve(paths: Paths) -> int:
    manager = supervision.Manager()
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        try:
            app = App(paths, system_clock, FEATURES)
        except (sqlite3.Error, OSError) as error:
            message = f"Cannot open the store in {paths.data}: {error}."
            raise Refusal(message, "`learnctl doctor` checks the disk and permissions.") from error
        gc.freeze()  # a full collection would otherwise walk every module while a hook waits
        sys.setswitchinterval(0.001)  # and a busy thread would take 5 ms at each of its queries

        async def stop_on_signal() -> None:
            await anext(signals)
            app.stop()

        try:
            async with server.listening(paths) as listener, anyio.create_task_group() as tasks:
                # Whoever started us on demand passed a lock as standard input, which keeps other
                # hooks from starting a second daemon until this one listens.
                with open(os.devnull) as nothing:
                    os.dup2(nothing.fileno(), 0)
                log.info("daemon.started", pid=os.getpid(), release=RELEASE)
                tasks.start_soon(stop_on_signal)
                tasks.start_soon(supervision.beat, app, manager)
                tasks.start_soon(_keep_alive, app, lambda app: server.serve(app, listener))
                for feature in app.features:
                    for task in feature.tasks:
                        tasks.start_soon(_keep_alive, app, task)
                await app.stopping.wait()
                tasks.cancel_scope.cancel()
        finally:
            app.close()
    log.info("daemon.stopped")
    return app.exit_code


async def _keep_alive(app: App, task: Callable[[App], Awaitable[None]]) -> None:
    while True:
        with app.guard("task.failed", task=task.__name__):
            return await task(app)
        await anyio.sleep(RESTART_SECONDS)
