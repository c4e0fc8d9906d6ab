"""One run of one case by `claude plugin eval`, in folders that are then thrown away."""

import os
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
from anyio.to_thread import run_sync

from learnctl_daemon.backends import claude_cli, claude_program, models
from learnctl_daemon.backends.base import Failure, Usage
from learnctl_learning.trials.suite import SHELL_TOOLS
from learnctl_state.database import to_json
from learnctl_state.settings import Model

SINCE = (2, 1, 269)
_OVERHEAD_TOKENS = 16_000  # Claude Code's own prompt and tools, which are 26 to 43 kB
_REPLY_TOKENS = 2000
_RESULT_TOKENS = 4000
_LIMITS = {
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_EFFORT_LEVEL": "low",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(_REPLY_TOKENS),
    "CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS": str(_RESULT_TOKENS),
    "ENABLE_TOOL_SEARCH": "false",  # or the stand-in shell would cost a turn to find
    "BASH_MAX_OUTPUT_LENGTH": str(_RESULT_TOKENS),
}
_FLAGS = ("--trust-plugin", "--no-publish", "--runs", "1", "--ablation", "none", "--keep-temp")


class _WireRun(msgspec.Struct, rename="camel"):
    passed: bool
    error: str | None = None
    trace_path: str | None = None


class _WireCase(msgspec.Struct):
    arms: dict[str, list[_WireRun]]


class _WireReport(msgspec.Struct):
    cases: list[_WireCase]


class Ended(NamedTuple):
    passed: bool = False
    error: str = ""
    """If set, the run has no score, whatever its graders said."""
    usage: Usage | None = None
    """None if it is not known."""
    failure: Failure | None = None


@dataclass(frozen=True)
class Evaluator:
    binary: str
    settings: Model
    account: Mapping[str, str]
    own_login: bool
    """The account is Claude Code's. Otherwise its settings, which could name one, are hidden."""
    shell: bool

    async def run(self, plugin: Mapping[str, str], seconds: float) -> Ended:
        """Ends within `seconds`, and leaves no process behind, even if cancelled."""
        over = threading.Event()
        try:
            return await run_sync(self._run, plugin, seconds, over, abandon_on_cancel=True)
        finally:
            over.set()

    def _run(self, plugin: Mapping[str, str], seconds: float, over: threading.Event) -> Ended:
        import tempfile

        deadline = time.monotonic() + seconds
        with tempfile.TemporaryDirectory(prefix="learnctl-", ignore_cleanup_errors=True) as top:
            for name, text in plugin.items():
                (path := Path(top, "plugin", name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode())
            fixed = claude_program.variables(self.settings) | _LIMITS
            del fixed["CLAUDE_CODE_DISABLE_ATTACHMENTS"]  # the list of skills is one
            env = fixed | {"TMPDIR": top, **self.account}
            if not self.own_login:
                env["CLAUDE_CONFIG_DIR"] = f"{top}/config"
            command = [self.binary, "--settings", to_json({"env": fixed}), "plugin", "eval"]
            command += [f"{top}/plugin", *_FLAGS, "--model", self.settings.deep]
            command += ["--output-dir", f"{top}/report", "--json", "--disallow-tools", "Agent"]
            if self.shell:
                command += ["--scaffold", "--allow-tools", *SHELL_TOOLS]
            with claude_program.running(command, env) as process:
                while time.monotonic() < deadline and not over.is_set():
                    with suppress(subprocess.TimeoutExpired):
                        return _read(*process.communicate(timeout=0.1))
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.communicate(timeout=5)
        return Ended(error="It was stopped at the deadline.", failure="timeout")


def program(settings: Model) -> str:
    """Raises ValueError if there is none that can run a trial. It blocks."""
    since = max(SINCE, models.claude_code_since(settings.deep))
    return claude_program.require(settings, "A trial", since)


def worst_case(size: int, turns: int) -> Usage:
    """The most that a run can use, if skill and request have `size` bytes."""
    grown = (_REPLY_TOKENS + _RESULT_TOKENS) * turns * (turns - 1) // 2
    return Usage(turns * (_OVERHEAD_TOKENS + size) + grown, turns * _REPLY_TOKENS)


def _read(printed: bytes, complaint: bytes) -> Ended:
    """The exit code only tells whether the case passed. The tokens are in the run's trace."""
    said = complaint.decode(errors="replace").strip()
    said = next((line for line in said.splitlines() if line.startswith("✗")), said[-300:])
    try:
        report = msgspec.json.decode(printed, type=_WireReport)
    except msgspec.DecodeError:
        return Ended(error=f"claude gave no result. {said}".strip())
    if not (runs := [run for case in report.cases for run in case.arms.get("with", ())]):
        return Ended(
            error=said.rpartition("evals/case")[2].lstrip(":/ ") or "It did not run.", usage=Usage()
        )
    (run,), last = runs, b""
    with suppress(OSError):
        last = Path(run.trace_path or os.devnull).read_bytes().rstrip().rpartition(b"\n")[2]
    if run.error and not last:  # it was refused before it began
        return Ended(error=run.error, usage=Usage())
    result = claude_cli.read_result(last, b"")
    failure = result.failure if run.error else None
    return Ended(run.passed and not run.error, run.error or "", result.usage, failure)
