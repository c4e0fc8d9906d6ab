"""Guards on real commands: what fifteen ordinary ones match, and what 500 cost.

    .venv/bin/python -m bench.guards FOLDER_OF_TRANSCRIPTS… [--show]

`--show` prints each match, and each call that has a guard's words and did not match, for reading.
"""

import json
import re
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.speed import exchange, sandbox, timed
from learnctl_learning.guards.decision import Entry, Rulebook
from learnctl_learning.steps.actions import Action
from tests.support.guards import Checkouts, guard
from tests.support.sandbox import write

ORDINARY = [
    *("npm install", "pip install", "git push --force", "git commit --no-verify", "git add -A"),
    *("git reset --hard", "git commit --amend", "git stash", "rm -rf", "sed -i", "gh pr merge"),
    *("go test", "pytest", "make", "curl"),
]
MANY = 500


def commands(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            if b'"name":"Bash"' in line.replace(b": ", b":") and line.endswith(b"}"):
                blocks = json.loads(line).get("message", {}).get("content") or ()
                calls = (b for b in blocks if isinstance(b, dict) and b.get("name") == "Bash")
                yield from (call["input"].get("command", "") for call in calls)


def matching(lines: list[str], *, show: bool) -> None:
    for pattern in ORDINARY:
        words = re.compile(
            ".{0,50}" + r"\b.{0,60}".join(map(re.escape, pattern.split())) + ".{0,30}"
        )
        rulebook = Rulebook([Entry(pattern, "app", guard(command=pattern))])
        verdicts = {line: rulebook.before(Action("/w", line), Checkouts(), {}) for line in lines}
        matched = {
            line: found.stopping[0].part for line, found in verdicts.items() if found.stopping
        }
        worded = {line for line in lines if pattern in line} - matched.keys()
        print(f"{pattern}: {len(matched)} matched, {len(worded)} more have its words")
        if show:
            for part in sorted(set(matched.values())):
                print(f"  + {part[:140]!r}")
            for line in sorted(worded):
                print(f"  - {(words.search(line) or [line[:140]])[0]!r}")


def cost(lines: list[str]) -> None:
    with sandbox() as box:
        box.run("start")
        session, medians = box.session(), []
        for patterns in ([], [*ORDINARY, *(f"git verb{n} --flag" for n in range(MANY))][:MANY]):
            for number, pattern in enumerate(patterns):
                field = f"path: gen{number}/**" if number % 5 == 4 else f"command: {pattern}"
                write(box.paths.library / f"global/guards/{number}.md", f"---\n{field}\n---\nNo.\n")
            box.run("guard", "list")
            calls = ({"tool_name": "Bash", "tool_input": {"command": line}} for line in lines)
            payloads = [session.payload("PreToolUse", **call) for call in calls]
            times = [timed(lambda p=p: exchange(box, "hook", payload=p)) for p in payloads]
            medians.append(statistics.median(times))
            print(
                f"{len(patterns)} guards: {1000 * medians[-1]:.2f} ms at the socket,"
                f" {1000 * statistics.quantiles(times, n=20)[-1]:.2f} ms at the 95th percentile"
            )
        print(f"{medians[1] / medians[0]:.2f} times an answer with no guard")


if __name__ == "__main__":
    folders = [Path(each) for each in sys.argv[1:] if each != "--show"]
    found = list(dict.fromkeys(line for folder in folders for line in commands(folder)))
    if not found:
        sys.exit(__doc__)
    print(f"{len(found):,} distinct commands")
    matching(found, show="--show" in sys.argv)
    cost(found[:: len(found) // 1000 + 1])
