"""`python -m learnctl_client.setup.shebang`: make this environment's `learnctl` script runnable.

pip puts the interpreter's path after `#!` as it is, and the kernel cuts that line at the first
space or past its length limit. Such a script is made to start through `/bin/sh` instead.
"""

import os
import re
import sys
from pathlib import Path

_LINE_LIMIT = 127


def repair(script: Path, python: str) -> None:
    first, _, rest = script.read_bytes().partition(b"\n")
    if first != b"#!/bin/sh" and (len(first) > _LINE_LIMIT or re.search(rb"\s", first)):
        # To the shell this line is a command. To Python it is a row of strings, and does nothing.
        quoted = re.sub(r'[\\"$`]', r"\\\g<0>", python)
        script.write_bytes(os.fsencode(f'#!/bin/sh\n"exec" "{quoted}" "$0" "$@"\n') + rest)


if __name__ == "__main__":
    repair(Path(sys.executable).with_name("learnctl"), sys.executable)
