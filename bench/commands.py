"""How long search, why, report and forget take on a large store, and how hooks fare meanwhile.

    LEARNCTL_CORPUS=… .venv/bin/python -m bench.commands

`report` counts outcomes with the code of the hourly chore, so its row stands for that too.
"""

import json
import os
import sqlite3
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random

from bench import history
from bench.speed import LESSONS, MB, backfill, exchange, sandbox, timed
from learnctl_protocol import wire
from tests.support.sandbox import Sandbox, write

HISTORY = 400 * MB
DELIVERED = 500
PER_SESSION = 30
COMMANDS = (
    ("search", "permission denied", "--all"),
    ("search", "認証", "--all"),
    ("why", "f0"),
    ("report", "--all"),
    ("forget", "f0", "--force"),
    ("forget", "--matching", "golangci-lint", "--force"),
)


def fill(box: Sandbox, corpus: Path) -> None:
    random = Random(0)
    prompts = [json.loads(x)["text"] for x in (corpus / "turns.jsonl").read_bytes().splitlines()]
    words = " ".join(prompts).split()
    for number in range(LESSONS):
        text = " ".join(random.choices(words, k=14))[:300]
        write(box.paths.library / f"global/facts/f{number}.md", f"Note: {text}")
    history.build(corpus, box.paths.transcripts, HISTORY)
    backfill(box)
    box.run("lessons")
    box.run("stop")
    with closing(sqlite3.connect(box.paths.database)) as db, db:
        sessions = db.execute("SELECT session, min(first_at) FROM sessions GROUP BY 1").fetchall()
        db.executemany(
            "INSERT INTO deliveries VALUES (?, 'global', ?, 'briefing', ?)",
            (
                (session, f"f{number}", at)
                for session, at in sessions
                for number in random.sample(range(DELIVERED), PER_SESSION)
            ),
        )
        (steps,) = db.execute("SELECT count(*) FROM steps").fetchone()
    print(
        f"{len(sessions):,} sessions, {steps:,} steps, {LESSONS:,} lessons, {DELIVERED} delivered"
    )


def measure(box: Sandbox, command: tuple[str, ...]) -> None:
    payload, waits = box.session().payload("SessionStart"), []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(timed, partial(box.run, *command))
        while not running.done():
            waits.append(1000 * timed(partial(exchange, box, wire.HOOK, payload=payload)))
            time.sleep(0.02)
    print(
        f"{' '.join(command)}: {running.result():.1f} s; a briefing meanwhile:"
        f" median {statistics.median(waits):.0f} ms, longest {max(waits):.0f} ms"
    )


def main() -> None:
    with sandbox() as box:
        fill(box, Path(os.environ["LEARNCTL_CORPUS"]))
        box.run("start")
        time.sleep(60)  # past the first chores
        for command in COMMANDS:
            measure(box, command)


if __name__ == "__main__":
    main()
