"""`python -m learnctl_daemon`: the daemon, in the foreground."""

import os
import sys

from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths, make_private
from learnctl_state.locks import try_lock


def main() -> int:
    paths = Paths.locate()
    os.chdir("/")
    try:
        make_private(paths.state)
        make_private(paths.run)
        with try_lock(paths.daemon_lock) as alone:
            if not alone:
                raise Refusal("learnctl is already running.", "`learnctl status` shows it.")
            # structlog and the HTTP libraries import rich if they can, for output we never use.
            sys.modules["rich"] = None  # type: ignore[assignment]
            from learnctl_daemon.lifecycle import run

            return run(paths)
    except Refusal as refusal:
        print(refusal.message, refusal.hint, sep="\n", file=sys.stderr)
        return 1


sys.exit(main())
