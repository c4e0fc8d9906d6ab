"""Speed and size, as ratios taken side by side in one run. Linux only.

    LEARNCTL_CORPUS=… .venv/bin/python -m bench.speed [--large]

Each measurement has its own throwaway home and the real executable and daemon.
"""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from random import Random

from bench import history
from learnctl_protocol import wire
from tests.support.model import Model
from tests.support.sandbox import LEARNCTL, Sandbox, wait_for, write

MB = 10**6
LESSONS = 10_000


@contextmanager
def sandbox() -> Iterator[Sandbox]:
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as root,
        closing(Model()) as model,
        closing(Sandbox(Path(root), model)) as box,
    ):
        yield box


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def spawn(box: Sandbox, command: list[str], stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, env=box.env, capture_output=True).stdout


def bare_start(box: Sandbox) -> float:
    return timed(lambda: spawn(box, [sys.executable, "-c", "pass"]))


def exchange(box: Sandbox, method: str, params: object = None, payload: str = "") -> bytes:
    envelope = {"protocol": wire.PROTOCOL, "release": wire.RELEASE, "method": method}
    frames = [json.dumps(envelope | {"params": params or {}}), *filter(None, [payload])]
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as incoming:
        connection.connect(str(box.paths.socket))
        connection.sendall(b"".join(wire.frame(each.encode()) for each in frames))
        return wire.read_frame(incoming.read)


def unread(box: Sandbox) -> int:
    status = json.loads(exchange(box, "Status", {"scope": {"cwd": str(box.project)}}))
    return int(status["result"]["transcripts"]["unread_bytes"])


def process(pid: int, file: str, field: str) -> int:
    lines = Path(f"/proc/{pid}/{file}").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field))


def json_loop(files: list[Path]) -> None:
    for path in files:
        with path.open("rb") as file:
            for line in file:
                try:  # noqa: SIM105 - `suppress` would slow down what we compare ourselves with
                    json.loads(line)
                except ValueError:
                    pass


def backfill(box: Sandbox) -> int:
    """From the daemon's start until `status` shows nothing unread. Returns its pid."""
    daemon = subprocess.Popen([LEARNCTL, "daemon"], env=box.env)
    wait_for(box.paths.socket.exists)
    while left := unread(box):
        time.sleep(max(0.1, left / (400 * MB)))
    return daemon.pid


def failures_stored() -> None:
    """A session's start, with the same mistakes and ten times the failures."""
    for autonomy in ("assisted", "strict"):
        medians = []
        for sessions in (12, 120):
            with sandbox() as box:
                box.configure(autonomy=autonomy, model={"backend": "none"})
                for number in range(sessions):
                    session = box.session().user("go")
                    for tool in range(20):
                        session.bash(f"t{tool} a", error=f"t{tool}: unknown command a")
                        session.bash(f"t{tool} b")
                    for guess in range(3):
                        path = f"{number}-{guess}.md"
                        session.bash(f"cat {path}", error=f"cat: {path}: No such file")
                box.run("fixes")
                starts = [box.session().payload("SessionStart") for _ in range(60)]
                times = [timed(partial(exchange, box, wire.HOOK, payload=each)) for each in starts]
                medians.append(statistics.median(times) * 1000)
        shown = ", ".join(f"{each:.0f}" for each in medians)
        print(f"SessionStart at 276 and 2,760 failures, {autonomy}: {shown} ms")


def hook() -> None:
    guarded = {"tool_name": "Bash", "tool_input": {"command": "cd web && npm install"}}
    hook_with("a briefing", b"Fact 7", "SessionStart")
    hook_with("a guard", b"deny", "PreToolUse", **guarded)
    usual = {"tool_name": "Bash", "tool_input": {"command": "git status && ls"}}
    hook_with("a call that meets no guard", b"", "PreToolUse", **usual)


def hook_with(what: str, expected: bytes, event: str, **fields: object) -> None:
    with sandbox() as box:
        box.run("guard", "add", "--command", "npm install", "--message", "No.")
        for number in range(30):
            write(box.paths.library / f"global/facts/f{number}.md", f"Fact {number}. " * 8)
        box.run("lessons")
        command, bare, ours = [str(LEARNCTL), "emit"], [], []
        for _ in range(300):
            payload = box.session().payload(event, **fields).encode()
            bare.append(bare_start(box))
            start = time.perf_counter()
            answer = spawn(box, command, payload)
            ours.append(time.perf_counter() - start)
            assert expected in answer
    emit, python = statistics.median(ours), statistics.median(bare)
    print(f"emit with {what}: {emit / python:.2f} x a bare start ({python * 1000:.1f} ms)")


def reading(corpus: Path, size: int, *, then_idle: bool) -> None:
    with sandbox() as box:
        box.run("start")  # so that the modules are compiled, as they are after an install
        box.run("stop")
        files = history.build(corpus, box.transcripts, size)
        loop = timed(lambda: json_loop(files))
        scan = timed(lambda: spawn(box, [str(LEARNCTL), "scan"]))
        start = time.perf_counter()
        pid = backfill(box)
        ours = time.perf_counter() - start
        print(
            f"reading {size // MB} MB in {len(files)} files: {loop / ours:.2f} x the speed of a "
            f"json.loads loop ({ours:.1f} s against {loop:.1f} s), "
            f"peak {process(pid, 'status', 'VmHWM') / 1000:.0f} MB resident, "
            f"database {box.paths.database.stat().st_size / MB:.0f} MB"
        )
        print(f"  scan is {ours / scan:.2f} x as fast as reading ({scan:.1f} s)")
        if then_idle:
            idle(box, pid)
        box.run("stop")
        restart(box, files)


def restart(box: Sandbox, files: list[Path]) -> None:
    """Reading a file moves an access time that is older than the file, unless atime is off."""
    for path in files:
        os.utime(path, ns=(0, path.stat().st_mtime_ns))
    seconds = timed(lambda: backfill(box))
    time.sleep(2)
    files[0].read_bytes()
    assert files[0].stat().st_atime_ns, "this file system keeps no access times"
    again = sum(path.stat().st_atime_ns > 0 for path in files[1:])
    print(f"  a restart takes {seconds:.1f} s, and reads {again} transcripts again")


def idle(box: Sandbox, pid: int) -> None:
    def cpu() -> float:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    box.session().chat("one", "two")
    assert box.json("run-now", "distill")["runs"][0]["outcome"] == "done"
    time.sleep(100)  # past the first chores, and until the worker has gone
    before = cpu()
    time.sleep(120)
    share, resident = (cpu() - before) / 120, process(pid, "status", "VmRSS") / 1000
    print(f"  idle after that and a model run: {resident:.0f} MB resident, {share:.2%} of a core")


def answering(corpus: Path) -> None:
    random = Random(0)
    prompts = [json.loads(x)["text"] for x in (corpus / "turns.jsonl").read_bytes().splitlines()]
    words = " ".join(prompts).split()
    with sandbox() as box:
        for number in range(LESSONS):
            text = " ".join(random.choices(words, k=14))[:300]
            write(box.paths.library / f"global/facts/f{number}.md", f"Note: {text}")
        assert len(box.json("lessons")["lessons"]) == LESSONS
        box.run("stop")
        history.build(corpus, box.transcripts, 800 * MB)
        starts = [bare_start(box) for _ in range(100)]
        box.run("start")
        waits: dict[str, list[float]] = {"SessionStart": [], "UserPromptSubmit": []}
        while unread(box):
            for event in [*waits] * 40:
                payload = box.session().payload(event, prompt=random.choice(prompts))
                start = time.perf_counter()
                exchange(box, wire.HOOK, payload=payload)
                waits[event].append(time.perf_counter() - start)
                time.sleep(0.01)
        inside = box.json("status")["hook_p99_ms"]
        box.run("stop")  # so that the load does not slow down what we compare ourselves with
        bare = statistics.median(starts + [bare_start(box) for _ in range(100)])
    for name, (event, times) in zip(("briefing", "recall"), waits.items(), strict=True):
        median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[98]
        print(
            f"{name} with {LESSONS} lessons during a backfill, {len(times)} calls, in bare starts "
            f"({bare * 1000:.1f} ms): p99 in the daemon {inside[event] / 1000 / bare:.2f}; "
            f"round trip p99 {p99 / bare:.2f}, median {median / bare:.2f}"
        )


def main() -> None:
    corpus = Path(os.environ["LEARNCTL_CORPUS"])
    hook()
    failures_stored()
    answering(corpus)
    reading(corpus, 400 * MB, then_idle=True)
    if "--large" in sys.argv:
        reading(corpus, 4000 * MB, then_idle=False)


if __name__ == "__main__":
    main()
