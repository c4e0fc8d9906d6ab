"""A stand-in for launchctl, which records its calls and runs what the plist says.

As reported of the real one, `bootout` returns at once. The job then lingers, and for a while
after it has gone `bootstrap` still fails with error 5. The first argument is a folder for its
state, in which the file `slow` gives the length of each of those spells in seconds.
"""

import os
import plistlib
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

folder, verb, *arguments = sys.argv[1:]
calls, loaded, pid, left, slow = (Path(folder, n) for n in ("calls", "job", "pid", "left", "slow"))
with calls.open("a") as file:
    print(verb, *arguments, file=file)
spell = float(slow.read_text()) if slow.exists() else 0
since = time.time() - float(left.read_text()) if left.exists() else float("inf")


def is_running():
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid.read_text()], capture_output=True)
    return state.stdout.strip()[:1] not in (b"", b"Z")


if verb == "print" and arguments[0].count("/") == 1:
    sys.exit(0)
if verb == "bootstrap":
    if loaded.exists() or since < 2 * spell:
        print("Bootstrap failed: 5: Input/output error", file=sys.stderr)
        sys.exit(5)
    loaded.write_bytes(Path(arguments[1]).read_bytes())
if not loaded.exists():
    sys.exit(113 if since >= spell else 0 if verb == "print" else 37)
if verb == "print":
    print(f"{arguments[0]} = {{\n\tstate = running\n\tpid = {pid.read_text()}\n}}")
elif verb == "bootout":
    loaded.unlink()
    left.write_text(str(time.time()))
    with suppress(ProcessLookupError):
        os.kill(int(pid.read_text()), signal.SIGTERM)
elif verb == "bootstrap" or not is_running():
    job = plistlib.loads(loaded.read_bytes())
    env = job["EnvironmentVariables"] | {"HOME": str(Path.home())}
    if Path(folder, "site").is_dir():
        env["PYTHONPATH"] = f"{folder}/site"
    with open(job["StandardErrorPath"], "a") as log:
        daemon = subprocess.Popen(job["ProgramArguments"], env=env, stdout=log, stderr=log)
    pid.write_text(str(daemon.pid))
