"""`logs`. It reads the files itself, as it is needed most when the daemon is down."""

import json
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from learnctl_client.options import json_option
from learnctl_client.output import print_json, say
from learnctl_protocol.paths import Paths

LEVELS = ("debug", "info", "warning", "error")
_COLOURS = {"warning": "yellow", "error": "red"}

Entry = dict[str, Any]


@click.command()
@click.option("-f", "--follow", is_flag=True, help="Keep printing. With --json, an object a line.")
@click.option("--level", type=click.Choice(LEVELS, case_sensitive=False), default="info")
@click.option("-n", "--lines", type=click.IntRange(0, 10**6), default=100, metavar="N")
@json_option
def logs(follow: bool, level: str, lines: int, as_json: bool) -> None:
    """Show the end of the daemon's log."""
    path = Paths.locate().log
    rotated = sorted(path.parent.glob(f"{path.name}.*"), reverse=True)
    older = [line for file in rotated for line in file.read_bytes().split(b"\n")]
    batches = _batches(path)
    recent = deque(_entries([*older, *next(batches)], level), maxlen=lines)
    if as_json and not follow:
        print_json({"entries": list(recent)})
        return
    if not recent and not follow:
        say(f"Nothing at this level is in {path}.")
    _print(recent, as_json)
    while follow:
        time.sleep(0.2)
        _print(_entries(next(batches), level), as_json)


def _batches(path: Path) -> Iterator[list[bytes]]:
    """The whole lines that are new, each time that it is asked. It follows a rotated log."""
    while True:
        try:
            file = path.open("rb")
        except FileNotFoundError:
            yield []
            continue
        with file:
            rest, current = b"", True
            while current:
                current = path.exists() and path.stat().st_ino == os.fstat(file.fileno()).st_ino
                *whole, rest = (rest + file.read()).split(b"\n")
                yield whole


def _entries(lines: Iterable[bytes], level: str) -> Iterator[Entry]:
    for line in lines:
        with suppress(ValueError, KeyError, TypeError):  # a line that a crash cut short
            entry = json.loads(line)
            if entry["level"] in LEVELS[LEVELS.index(level) :]:
                yield entry


def _print(entries: Iterable[Entry], as_json: bool) -> None:
    for entry in entries:
        if as_json:
            click.echo(json.dumps(entry))
            continue
        at = datetime.fromisoformat(entry.pop("at")).astimezone().strftime("%m-%d %H:%M:%S")
        level, event, trace = entry.pop("level"), entry.pop("event"), entry.pop("exception", "")
        fields = (f"{key}={value}" for key, value in entry.items() if value not in (None, ""))
        say(" ".join([at, f"{level:<7}", event, *fields]), _COLOURS.get(level, ""))
        if trace:
            say(trace, "dim")
