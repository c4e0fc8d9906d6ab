"""Have the passes learn from one history, and write what a judge needs to score the result.

    .venv/bin/python -m bench.rules HISTORY OUT [--relay RIG] [--labels rules.json] [options]

HISTORY is a folder with one project's Claude Code transcripts. They are put in a throwaway home
under OUT, moved by whole days to end yesterday, and the passes run until nothing is new. With
`--at-once N` that happens after every N sessions, as it would in daily use.

With `--relay`, the folder that holds `relay.py`, each request waits in OUT/../requests for a reader
to answer it. A rerun asks only what has changed. Without it, the model finds nothing, which still
shows how many bytes are sent.

It prints the calls and bytes of each pass, and what waits for review. OUT/judge.md has the
labelled rules, each briefed line with its evidence, each proposed guard with its counts, and each
proposed change to a skill. `--commands` first puts the project's own commands in place, as the
transcripts first show them. Only a few guards wait at a time: `--all-guards` notes those that
wait, rejects them, and goes on until no more come.
"""

import argparse
import importlib
import json
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from tests.support.model import Model, schema_of

Json = dict[str, Any]
_COMMAND = re.compile(r"# /([\w-]+).*\s+\*\*[\w ]+\*\*: (.+)")  # its name and its arguments
CONFIG = """\
schedule = "manual"
backfill_days = 3650
[model]
backend = "anthropic"
base_url = "{url}"
[limits]
daily_usd = 100
daily_tokens = 100_000_000
fast_timeout_seconds = 7200
deep_timeout_seconds = 7200
"""


class Home:
    """A throwaway home with one project. Its path is fixed, so that a rerun sends the same."""

    def __init__(self, learnctl: str, root: Path, url: str) -> None:
        shutil.rmtree(root, ignore_errors=True)
        self.learnctl, self.project = learnctl, root / "app"
        self.dropped_guards: list[str] = []
        self.decided_guards: list[Json] = []
        self.transcripts = root / "home/.claude/projects/app"
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(root / "home"),
            "LANG": "C.UTF-8",
            "LEARNCTL_HOME": str(root / "data"),
            "ANTHROPIC_API_KEY": "dummy",
        }
        self.transcripts.mkdir(parents=True)
        (root / "data").mkdir(mode=0o700)
        (root / "data/config.toml").write_text(CONFIG.format(url=url))
        subprocess.run(["git", "init", "-q", self.project], check=True, env=self.env)
        self.run("install", "--yes", "--no-service")

    def run(self, *args: str) -> str:
        command = [self.learnctl, *args]
        done = subprocess.run(command, env=self.env, cwd=self.project, stdout=subprocess.PIPE)
        return done.stdout.decode()

    def ask(self, *args: str) -> Json:
        return json.loads(self.run(*args, "--json"))

    def add(self, name: str, records: list[Json], shift: timedelta) -> None:
        checkout = min((r["cwd"] for r in records if r.get("cwd")), key=len, default="/nowhere")
        with (self.transcripts / name).open("w") as file:
            for original in records:
                text = json.dumps(original).replace(json.dumps(checkout)[1:-1], str(self.project))
                record = json.loads(text)
                if record.get("timestamp"):
                    moved = datetime.fromisoformat(record["timestamp"]) + shift
                    record["timestamp"] = moved.isoformat()
                if not record.get("cwd", str(self.project)).startswith(str(self.project)):
                    record["cwd"] = str(self.project)
                file.write(json.dumps(record) + "\n")

    def add_commands(self, sessions: list[tuple[str, list[Json]]]) -> None:
        """A command's text is in the record that follows its call, with the arguments filled in."""
        folder = self.project / ".claude/commands"
        folder.mkdir(parents=True)
        for record in (each for _, records in sessions for each in records if each.get("isMeta")):
            content = record["message"]["content"]
            text = content if isinstance(content, str) else content[0].get("text", "")
            if (found := _COMMAND.match(text)) and not (folder / f"{found[1]}.md").exists():
                times = 1 if found[2].isalpha() else -1  # a plain word may be the command's own too
                (folder / f"{found[1]}.md").write_text(text.replace(found[2], "$ARGUMENTS", times))

    def work_off(self, name: str) -> None:
        while True:
            (run,) = self.ask("run-now", name, "--force")["runs"]
            self.dropped_guards += (line for line in run["report"] if "Dropped a guard" in line)
            if run["outcome"] == "failed":
                print(f"{name} failed: {run['detail']}")
            if run["outcome"] != "done" or not run["more"]:
                return

    def waiting_guards(self) -> list[Json]:
        return [p for p in self.ask("review", "list")["proposals"] if p["actor"] == "guard"]

    def draw_out_guards(self) -> None:
        while waiting := self.waiting_guards():
            self.decided_guards += waiting
            for each in waiting:
                self.run("review", "reject", str(each["id"]))
            self.work_off("guard")


def sessions_in(folder: Path) -> list[tuple[str, list[Json]]]:
    """Each transcript's name and records, in the order in which they began."""
    found = [
        (path.name, [json.loads(line) for line in path.read_bytes().splitlines()])
        for path in folder.glob("*.jsonl")
    ]
    return sorted(found, key=lambda each: (min(times_of(each[1]), default=""), each[0]))


def times_of(records: list[Json]) -> list[str]:
    return [record["timestamp"] for record in records if record.get("timestamp")]


def learn(home: Home, sessions: list[tuple[str, list[Json]]], options: argparse.Namespace) -> None:
    last = datetime.fromisoformat(max(at for _, records in sessions for at in times_of(records)))
    shift = timedelta(days=int(time.time() // 86400 - last.timestamp() // 86400) - 2)
    step = options.at_once or len(sessions)
    for start in range(0, len(sessions), step):
        home.run("stop")  # so that the files are read in one go, and in the same order each time
        for name, records in sessions[start : start + step]:
            home.add(name, records, shift)
        home.run("start")
        for name in options.passes.split(","):
            home.work_off(name)


def print_costs(model: Any) -> None:
    """A pass is known by the first field of its reply."""
    calls: Counter[str] = Counter()
    sent: Counter[str] = Counter()
    for request in model.requests:
        if schema := schema_of(request.body):
            for name in (next(iter(schema["properties"])), "all"):
                calls[name] += 1
                sent[name] += len(json.dumps(request.body, ensure_ascii=False).encode())
    for name, size in sent.most_common():
        print(f"{calls[name]:4} calls {size / 1000:8.0f} kB  {name}")


def for_the_judge(home: Home, labels: list[Json]) -> str:
    lines = ["# Rules that the person repeated\n"]
    for number, rule in enumerate(labels, 1):
        scored = rule["confidence"] == "clear" and rule["sessions"] >= 3
        lines.append(f"R{number} ({'scored' if scored else 'not scored'}): {rule['rule']}")
    lines.append("\n# Briefed lines, with their evidence")
    for number, item in enumerate(home.ask("lessons", "--briefing")["included"], 1):
        explained = home.ask("why", item["id"])
        if explained["kind"] in ("fact", "instinct"):
            lines.append(f"\nB{number}: {item['text']}")
            lines += (f"  {e['speaker']}: {e['quote']}" for e in explained["evidence"][-8:])
    lines += guards_for_the_judge(home, labels)
    lines.append("\n# Proposed changes to skills")
    for each in home.ask("review", "list")["proposals"]:
        if each["kind"] == "skill":
            lines.append(home.run("review", "show", str(each["id"])))
    return "\n".join(lines) + "\n"


def guards_for_the_judge(home: Home, labels: list[Json]) -> list[str]:
    checkable = [
        f"R{number}"
        for number, rule in enumerate(labels, 1)
        if rule["confidence"] == "clear" and rule["checkable"] != "no"
    ]
    found = []
    for row in home.ask("guard", "list")["guards"]:
        explained = home.ask("why", row["id"])
        title = f"Guard against {row['what']}: {row['message']}"
        found.append(("in force unreviewed", title, explained["reasoning"], explained["evidence"]))
    for each in home.decided_guards + home.waiting_guards():
        found.append(("waits for review", each["title"], [each["reason"]], each["evidence"]))
    lines = ["\n# Proposed guards\n", f"Clear and checkable: {', '.join(checkable) or 'none'}."]
    for number, (state, title, reasons, quotes) in enumerate(found, 1):
        lines += [f"\nG{number} ({state}): {title}", *(f"  {reason}" for reason in reasons)]
        lines += (f"  {each['speaker']}: {each['quote']}" for each in quotes[-3:])
    return [*lines, "\n# Guards that the history ruled out\n", *home.dropped_guards]


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path)
    parser.add_argument("out", type=lambda path: Path(path).resolve())
    parser.add_argument("--relay", type=Path)
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--sessions", type=int, help="only the first so many")
    parser.add_argument("--last", type=int, default=0, help="only the last so many")
    parser.add_argument("--commands", action="store_true")
    parser.add_argument("--all-guards", action="store_true")
    parser.add_argument("--at-once", type=int)
    parser.add_argument("--passes", default="observe,distill,guard,propose,consolidate,curate")
    parser.add_argument("--learnctl", default=str(Path(sys.executable).with_name("learnctl")))
    return parser


def model_for(options: argparse.Namespace) -> Any:
    if not options.relay:
        return Model()
    sys.path.append(str(options.relay))
    (requests := options.out.parent / "requests").mkdir(parents=True, exist_ok=True)
    return importlib.import_module("relay").Relay(requests)


def main() -> None:
    options = arguments().parse_args()
    model = model_for(options)
    home = Home(options.learnctl, options.out, model.url)
    try:
        sessions = sessions_in(options.history)[: options.sessions][-options.last :]
        if options.commands:
            home.add_commands(sessions)
        learn(home, sessions, options)
        if options.all_guards:
            home.draw_out_guards()
        print_costs(model)
        print(home.run("lessons", "--briefing"), home.run("review", "list"), sep="\n")
        labels = json.loads(options.labels.read_text()) if options.labels else []
        own = [rule for rule in labels if rule["source"] == options.history.name]
        (options.out / "judge.md").write_text(for_the_judge(home, own))
    finally:
        home.run("stop")


if __name__ == "__main__":
    main()
