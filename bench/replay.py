"""Play whole histories through learnctl, and count the repeated mistakes that it heads off.

    .venv/bin/python -m bench.replay HISTORIES LABELS.json [--requests DIR] [--judge FILE]

HISTORIES has a folder of Claude Code transcripts for each project. LABELS lists the mistakes, each
with its `source` folder, a `name`, a `call` pattern for "tool, subject, newline, output", and the
`remedy` patterns that one line must match to count as telling of it.

Each project gets a throwaway home, default settings and no model. Its sessions are played in the
order in which they began, squeezed into the last week, and fire the hooks that the installed plugin
asks for, whatever their `if` rules. A file that a session opened exists, empty. Only every tenth
call that succeeded fires hooks.

A mistake counts once in a session, from its third session on. It was *warned of* if the session had
been told before the call, and *answered* if the call's own hooks told it. `--show` prints every
other answer, and the last briefing: no pattern can judge those.

With `--requests`, `diagnose` runs after every few sessions, and a reader answers it through the
files in that folder (see `relay.py`). Homes have fixed paths and prompts hold no time, so a rerun
asks exactly the same and uses the answers again. `--judge` writes each line of the last briefings
with the failures behind it, for a reader to call true or false, and useful or not.
"""

import argparse
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bench.relay import Relay

Json = dict[str, Any]
WEEK = 7 * 86400
EXAMPLES_JUDGED = 6
MODEL_CONFIG = """
schedule = "manual"
[model]
backend = "anthropic"
base_url = "{url}"
[limits]
cooldown_seconds = 0
daily_usd = 1000
daily_tokens = 1_000_000_000
deep_timeout_seconds = 86400
"""
NOT_RUN = re.compile(
    r"Unknown skill|String to replace|has not been read|doesn't want to proceed|Sibling tool"
)


def load(path: Path) -> list[Json]:
    records = []
    for line in path.read_bytes().split(b"\n"):
        try:
            records.append(json.loads(line))
        except ValueError:
            continue
    return records


def began(records: list[Json]) -> str:
    return next((r["timestamp"] for r in records if r.get("timestamp")), "")


def blocks(record: Json) -> list[Json]:
    content = (record.get("message") or {}).get("content")
    return content if isinstance(content, list) else []


def output_of(result: Json) -> str:
    content = result.get("content") or ""
    return content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)


def checkout_of(records: list[Json]) -> str:
    """The shallowest folder that the session worked in."""
    return min((r["cwd"] for r in records if r.get("cwd")), key=len, default="/nowhere")


class Project:
    def __init__(self, learnctl: str, root: Path, relay: Relay | None, every: int) -> None:
        self.root, self.relay, self.every = root, relay, every
        self.learnctl, self.path = learnctl, root / "app"
        self.transcripts = root / "home/.claude/projects/app"
        self.plugins = root / "home/.claude/skills"
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(root / "home"),
            "LANG": "C.UTF-8",
            "LEARNCTL_HOME": str(root / "data"),
            "CLAUDE_CODE_ENTRYPOINT": "cli",
            "ANTHROPIC_API_KEY": "only-for-the-relay",
        }
        self.transcripts.mkdir(parents=True)
        subprocess.run(["git", "init", "-q", self.path], check=True, env=self.env)
        self.run("install", "--yes", "--no-service", "--backend", "none")
        if relay:
            (root / "data/config.toml").write_text(MODEL_CONFIG.format(url=relay.url))

    def run(self, *args: str, stdin: str = "") -> str:
        return subprocess.run(
            [self.learnctl, *args],
            input=stdin,
            env=self.env,
            cwd=self.path,
            capture_output=True,
            text=True,
            errors="replace",
        ).stdout

    def hooks(self) -> Json:
        return json.loads(next(self.plugins.glob("*/hooks/hooks.json")).read_text())["hooks"]

    def catch_up(self, sessions_played: int) -> None:
        self.run("fixes")  # reads what is unread
        while self.relay and sessions_played % self.every == 0:
            [run] = json.loads(self.run("run-now", "diagnose", "--force", "--json"))["runs"]
            if run["outcome"] != "done":
                assert run["reason"] == "nothing_new", run
                break

    def for_the_judge(self, briefing: str) -> str:
        """Each line of a briefing, with the latest failures that it rests on."""
        listed = json.loads(self.run("fixes", "--json"))["fixes"]
        told = [each["id"] for each in listed if each["state"] in ("known", "waiting")]
        explained = [json.loads(self.run("why", name, "--json")) for name in told]
        text = ""
        for line in re.findall("(?m)^- (.*)", briefing):
            # A line whose cure still waits for review is given among the reasons.
            found = [e for e in explained if _plain(line) in _plain(e["text"], *e["reasoning"])]
            why = min(found, key=lambda each: each["text"] != line, default={"evidence": []})
            by_session = {each["session"]: each["at"] for each in why["evidence"]}
            text += f"\n## {line}\n\nMet in {len(by_session)} sessions. The latest:\n\n"
            text += "".join(
                self._failure(*each) for each in [*by_session.items()][-EXAMPLES_JUDGED:]
            )
        return text

    def _failure(self, session: str, at: float) -> str:
        with closing(sqlite3.connect(self.root / "data/learnctl.db")) as db:
            sql = "SELECT failure FROM failures WHERE session = ? AND at = ?"
            failure = json.loads(db.execute(sql, (session, at)).fetchone()[0])
        shown = {
            key: failure[key] for key in ("call", "folder", "branch", "output") if key in failure
        }
        shown["then"] = [
            f"{'worked' if worked else 'failed'}: {call}"
            for _, call, worked in failure.get("sequels", [])
        ]
        shown["same job, later"] = failure.get("worked", "")
        return f"- {json.dumps(shown, ensure_ascii=False)}\n"


def _plain(*lines: str) -> str:
    """A briefing leaves out escapes that the stored line has."""
    return "\n".join(lines).replace("\\", "")


class Session:
    def __init__(self, project: Project, name: str) -> None:
        self.project, self.name, self.hooks = project, name, project.hooks()
        self.transcript = project.transcripts / f"{name}.jsonl"

    def fire(self, event: str, tool: str = "", **fields: object) -> str:
        """What Claude Code would pass on to the model."""
        matchers = [entry.get("matcher") or ".*" for entry in self.hooks.get(event, [])]
        if not any(not tool or m == "*" or re.fullmatch(m, tool) for m in matchers):
            return ""
        payload = {
            "hook_event_name": event,
            "session_id": self.name,
            "cwd": str(self.project.path),
            "transcript_path": str(self.transcript),
            **fields,
        }
        answer = json.loads(self.project.run("emit", stdin=json.dumps(payload)) or "{}")
        said = answer.get("hookSpecificOutput", {})
        return said.get("additionalContext", "") + said.get("permissionDecisionReason", "")

    def call(self, use: Json, output: str, failed: bool) -> tuple[str, str]:
        """What the hooks say before the call, and after it."""
        tool = use["name"]
        call = {"tool_name": tool, "tool_input": use["input"], "tool_use_id": use["id"]}
        before = after = ""
        if not (failed and NOT_RUN.search(output)):
            before = self.fire("PreToolUse", tool, **call)
            if failed:
                after = self.fire(
                    "PostToolUseFailure", tool, error=output, is_interrupt=False, **call
                )
            else:
                after = self.fire(
                    "PostToolUse", tool, tool_response={"stdout": output, "stderr": ""}, **call
                )
        return before, after + self.fire(
            "PostToolBatch", tool_calls=[{**call, "tool_response": output}]
        )


def tells(mistake: Json, text: str) -> bool:
    return any(all(re.search(p, line) for p in mistake["remedy"]) for line in text.splitlines())


def replay(
    project: Project, folder: Path, mistakes: list[Json], show: bool
) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    history = sorted(((load(p), p.stem) for p in folder.glob("*.jsonl")), key=lambda s: began(s[0]))
    start, ordinary = time.time() - WEEK, 0
    for index, (records, name) in enumerate(history):
        session, checkout = Session(project, name), checkout_of(records)
        told = session.fire("SessionStart", source="startup")
        uses: dict[str, Json] = {}
        met: set[str] = set()
        with session.transcript.open("w", buffering=1) as file:
            for position, record in enumerate(records):
                record = json.loads(
                    json.dumps(record).replace(json.dumps(checkout)[1:-1], str(project.path))
                )
                if "timestamp" in record:
                    at = start + WEEK * (index + position / len(records)) / len(history)
                    record["timestamp"] = (
                        datetime.fromtimestamp(at, UTC).isoformat().replace("+00:00", "Z")
                    )
                if "cwd" in record and not record["cwd"].startswith(str(project.path)):
                    record["cwd"] = str(project.path)
                for block in blocks(record):
                    if block.get("type") == "tool_use":
                        uses[block["id"]] = block
                    if not (use := uses.get(block.get("tool_use_id", ""))):
                        continue
                    given, output, failed = (
                        use["input"],
                        output_of(block),
                        bool(block.get("is_error")),
                    )
                    subject = next(
                        (given[k] for k in ("command", "file_path", "path", "skill") if k in given),
                        "",
                    )
                    if not failed and given.get("file_path", "").startswith(f"{project.path}/"):
                        target = Path(given["file_path"]).resolve()
                        if target.is_relative_to(project.path) and ".git" not in target.parts:
                            try:
                                target.parent.mkdir(parents=True, exist_ok=True)
                                target.touch()
                            except OSError:  # a file in one session, a folder in another
                                pass
                    text = f"{use['name']} {subject}\n{output}"
                    mistake = next((m for m in mistakes if re.search(m["call"], text, re.S)), None)
                    ordinary += not (failed or mistake)
                    if not (failed or mistake) and ordinary % 10:
                        continue
                    before, after = session.call(use, output, failed)
                    if mistake is None:
                        kind = "other failures" if failed else "ordinary calls"
                        counts[kind, "tried"] += 1
                        counts[kind, "answered"] += bool(before + after)
                        if show and before + after:
                            print(f"  {text[:240]!r}\n    -> {(before + after)[:400]!r}")
                    elif mistake["name"] not in met:
                        met.add(mistake["name"])
                        counts[mistake["name"], "sessions"] += 1
                        if counts[mistake["name"], "sessions"] >= 3:
                            warned = tells(mistake, told + "\n" + before)
                            counts[mistake["name"], "repeats"] += 1
                            counts[mistake["name"], "warned"] += warned
                            counts[mistake["name"], "answered"] += not warned and tells(
                                mistake, after
                            )
                    told += f"\n{before}\n{after}"
                file.write(json.dumps(record) + "\n")
        session.fire("SessionEnd", reason="other")
        project.catch_up(index + 1)
    return counts


def measure(
    learnctl: str,
    histories: Path,
    labels: Path,
    *,
    work: Path,
    show: bool = False,
    relay: Relay | None = None,
    every: int = 1,
    judge: Path | None = None,
) -> Json:
    """Prints a line for each mistake, and returns the totals."""
    mistakes = json.loads(labels.read_text())
    rows: list[tuple[int, int, int]] = []
    others: Counter[tuple[str, str]] = Counter()
    judged = ""
    for source in sorted(each.name for each in histories.iterdir() if each.is_dir()):
        own = [m for m in mistakes if m["source"] == source]
        root = (work / source).resolve()
        root.mkdir(parents=True)  # it fails if another replay is using this folder
        project = Project(learnctl, root, relay, every)
        try:
            counts = replay(project, histories / source, own, show)
            project.catch_up(0)
            briefing = Session(project, "last").fire("SessionStart", source="startup")
            judged += f"\n# {source}, checked out in {project.path}\n"
            judged += project.for_the_judge(briefing)
        finally:
            project.run("stop")
            shutil.rmtree(root)
        if show:
            print(f"  last briefing of {source}, {len(briefing)} characters:\n{briefing}")
        if judge:
            judge.write_text(judged)
        others += counts
        for mistake in own:
            repeats, warned, answered = (
                counts[mistake["name"], k] for k in ("repeats", "warned", "answered")
            )
            rows.append((repeats, warned, answered))
            counted = f"{repeats:3} repeats {warned:3} warned {answered:3} answered"
            print(f"{counted}  {source}: {mistake['name']}")
    return {
        "repeats": sum(r for r, _, _ in rows),
        "warned": sum(w for _, w, _ in rows),
        "answered": sum(a for _, _, a in rows),
        "mean_share_per_mistake": round(sum((w + a) / r for r, w, a in rows if r) / len(rows), 2),
        **{
            kind.replace(" ", "_"): [others[kind, "answered"], others[kind, "tried"]]
            for kind in ("other failures", "ordinary calls")
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--requests", type=Path, help="the folder for the model's requests")
    parser.add_argument("--every", type=int, default=5, help="sessions between runs of diagnose")
    parser.add_argument("--judge", type=Path, help="the file to write for a judge")
    parser.add_argument("--work", type=Path, default=Path("/tmp/learnctl-replay"))
    options = vars(parser.parse_args())
    requests = options.pop("requests")
    relay = Relay(requests) if requests else None
    totals = measure(str(Path(sys.executable).with_name("learnctl")), relay=relay, **options)
    if relay:
        totals |= {"requests": len(relay.sizes), "request_characters": sum(relay.sizes)}
        relay.close()
    print(json.dumps(totals))


if __name__ == "__main__":
    main()
