"""How long commands take on a large store, against `status`, and how hooks fare meanwhile.

    LEARNCTL_CORPUS=… .venv/bin/python -m bench.commands [--large]

`--large` does it all again at ten times the size, and gives how much longer each command took.
`report` counts outcomes with the code of the hourly chore, so its row stands for that too.
"""

import json
import os
import sqlite3
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random

from bench import history
from bench.speed import LESSONS, MB, backfill, exchange, process, sandbox, timed
from learnctl_protocol import wire
from tests.support.sandbox import Sandbox, write

HISTORY = 400 * MB
DELIVERED = 500
PER_SESSION = 30
IMPORTED = 2000  # the most that one import takes, whatever the size of the store
PROJECTS, SKILLS, FORKS = 500, 300, 121
HOOKS: dict[str, dict[str, object]] = {
    "SessionStart": {},
    "PreToolUse": {"tool_name": "Bash", "tool_input": {"command": "cd web && npm install"}},
}
COMMANDS = (
    ("search", "permission denied", "--all"),
    ("search", "認証", "--all"),
    ("why", "f0"),
    ("report", "--all"),
    ("import", "many.yaml", "--force"),
    ("undo",),
    ("forget", "f0", "--force"),
    ("forget", "--matching", "golangci-lint", "--force"),
)


def fill(box: Sandbox, corpus: Path, scale: int = 1) -> None:
    random = Random(0)
    prompts = [json.loads(x)["text"] for x in (corpus / "turns.jsonl").read_bytes().splitlines()]
    words = " ".join(prompts).split()
    for number in range(LESSONS * scale):
        text = " ".join(random.choices(words, k=14))[:300]
        write(box.paths.library / f"global/facts/f{number}.md", f"Note: {text}")
    history.build(corpus, box.transcripts, HISTORY * scale)
    backfill(box)
    box.run("why", "f0")  # which waits until all are indexed
    box.run("stop")
    with closing(sqlite3.connect(box.paths.database)) as db, db:
        sessions = db.execute("SELECT session, min(first_at) FROM sessions GROUP BY 1").fetchall()
        db.executemany(
            "INSERT INTO deliveries VALUES (?, 'global', ?, 'briefing', ?)",
            (
                (session, f"f{number}", at)
                for session, at in sessions
                for number in random.sample(range(DELIVERED * scale), PER_SESSION)
            ),
        )
        (steps,) = db.execute("SELECT count(*) FROM steps").fetchone()
    print(f"{len(sessions):,} sessions, {steps:,} steps, {LESSONS * scale:,} lessons")


def measure(box: Sandbox, command: tuple[str, ...], *, against: tuple[str, ...]) -> float:
    """One that changes the store runs once, and so is timed with the hooks in its way.

    The session that sends them is at work, so its transcript is read meanwhile too.
    """
    plain = min(timed(partial(box.run, *against)) for _ in range(3))
    alone = "" if "--force" in command or command == ("undo",) else command
    quiet = [timed(partial(box.run, *alone)) for _ in range(2 * bool(alone))]
    session, waits = box.session(), {event: list[float]() for event in HOOKS}
    with ThreadPoolExecutor() as pool:
        running = pool.submit(timed, partial(box.run, *command))
        while not running.done():
            session.bash("ls")
            for event, fields in HOOKS.items():
                ask = partial(exchange, box, wire.HOOK, payload=session.payload(event, **fields))
                waits[event].append(1000 * timed(ask))
            time.sleep(0.1)
    took, pid = min([running.result(), *quiet]), box.json("status")["pid"]
    longest = ", ".join(f"{event} {max(times):.0f} ms" for event, times in waits.items())
    print(
        f"{' '.join(command)}: {took:.1f} s, {took / plain:.1f} x `{' '.join(against)}`,"
        f" peak so far {process(pid, 'status', 'VmHWM') / 1000:.0f} MB; a briefing meanwhile:"
        f" median {statistics.median(waits['SessionStart']):.0f} ms; the longest {longest}"
    )
    return took


def many_instincts(box: Sandbox) -> None:
    block = '---\nid: i{0}\ntrigger: "when tuning part{0}"\nconfidence: 0.7\n---\nMind gauge{0}.\n'
    write(box.project / "many.yaml", "\n".join(map(block.format, range(IMPORTED))))


def skills() -> None:
    """Every tenth project has a skill of its own."""
    text = "---\nname: {0}\ndescription: Does {0}.\n---\n# Steps\n\n1. Do {0}.\n"
    with sandbox() as box:
        for number in range(SKILLS):
            write(box.claude / f"skills/s{number}/SKILL.md", text.format(f"s{number}"))
        for number in range(PROJECTS):
            folder = write(box.root / f"work/p{number}/README.md", "").parent
            if number % 10 == 0:
                write(folder / ".claude/skills/own/SKILL.md", text.format("own"))
            box.session(folder).chat("hello")
        box.run("start")
        for number in range(FORKS):
            params = {"scope": {"cwd": str(box.project)}, "name": f"s{number}"}
            assert b'"error"' not in exchange(box, "ForkSkill", params)
        measure(box, ("skills", "list", "--all"), against=("skills", "list"))


def commands(scale: int) -> list[float]:
    with sandbox() as box:
        fill(box, Path(os.environ["LEARNCTL_CORPUS"]), scale)
        many_instincts(box)
        box.run("start")
        box.run("guard", "add", "--command", "npm install", "--message", "No.")
        time.sleep(60 * scale**0.5)  # past the first chores
        return [measure(box, command, against=("status",)) for command in COMMANDS]


def main() -> None:
    skills()
    usual = commands(1)
    if "--large" in sys.argv:
        for command, small, large in zip(COMMANDS, usual, commands(10), strict=True):
            print(f"{' '.join(command)}: {large / small:.1f} x as long at 10 x the size")


if __name__ == "__main__":
    main()
