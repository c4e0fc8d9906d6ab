"""A throwaway home with a git project, a scrubbed environment and a loopback model."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import tomlkit

from learnctl_protocol.paths import Paths
from learnctl_state import consent
from learnctl_state.locks import try_lock
from tests.support.transcripts import Session

ROOT = Path(__file__).parents[2]
LEARNCTL = Path(sys.executable).with_name("learnctl")
API_KEY = "dummy"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def tree(folder):
    """Every file's bytes, to compare before and after."""
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def wait_for(condition, seconds=30):
    """For what another process does. Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def is_locked(path):
    if not path.exists():
        return False
    with try_lock(path) as free:
        return not free


@cache
def _new_repository():
    """The files that git writes for one empty commit. Copying them is quicker than asking again."""
    with tempfile.TemporaryDirectory() as folder:
        env = {"PATH": os.environ["PATH"], "HOME": folder}
        git = ["git", "-C", folder, "-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        for words in ("init -q -b main", "commit -q --allow-empty -m init"):
            subprocess.check_call([*git, *words.split()], env=env)
        return {name: data for name, data in tree(Path(folder)).items() if name.suffix != ".sample"}


class Sandbox:
    """Runs the real `learnctl` executable, and through it the real daemon."""

    def __init__(self, root, model):
        self.root = root
        self.model = model
        self.clock = time.time
        self.home = root / "home"
        self.claude = self.home / ".claude"
        self.transcripts = self.claude / "projects"
        self.paths = Paths.within(root / "l", self.claude)
        self.env = {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "LEARNCTL_HOME": str(self.paths.data),
            "TMPDIR": str(root / "tmp"),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": API_KEY,
            "CLAUDE_CODE_TMPDIR": str(root / "tmp"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }
        self.transcripts.mkdir(parents=True)
        (root / "tmp").mkdir(mode=0o700)
        write(self.home / ".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        self.project = self.repository("app")
        consent.give(self.paths, 0)
        self.settings = {}
        self.configure(
            schedule="manual",
            model={"backend": "anthropic", "base_url": model.url},
            limits={"cooldown_seconds": 0},
        )

    def configure(self, **settings):
        """Merge settings into config.toml. None removes a key."""

        def merge(old, new):
            for key, value in new.items():
                if isinstance(value, dict):
                    merge(old.setdefault(key, {}), value)
                elif value is None:
                    old.pop(key, None)
                else:
                    old[key] = value

        merge(self.settings, settings)
        staged = write(self.paths.config.with_suffix(".new"), tomlkit.dumps(self.settings))
        staged.replace(self.paths.config)

    def repository(self, name, remote=None):
        folder = self.root / name
        folder.mkdir(parents=True)
        for name, data in _new_repository().items():
            write(folder / name, data)
        # A repository is known by this time, and the kernel's own is the same for a whole tick.
        os.utime(folder / ".git/description", ns=(time.time_ns(),) * 2)
        if remote:
            self.git("remote", "add", "origin", remote, cwd=folder)
        return folder

    def worktree(self, name="tree"):
        self.git("worktree", "add", "-q", str(self.root / name))
        return self.root / name

    def git(self, *args, cwd=None):
        command = ["git", *args]
        return subprocess.check_output(command, cwd=cwd or self.project, env=self.env, text=True)

    def session(self, cwd=None, **fields):
        return Session(self.claude, cwd or self.project, self.clock, **fields)

    def run(self, *args, stdin="", cwd=None, env=None, code=0, timeout=180):
        """Run `learnctl`, and check its exit code unless `code` is None."""
        done = subprocess.run(
            [LEARNCTL, *map(str, args)],
            input=stdin,
            cwd=cwd or self.project,
            env=self.env | (env or {}),
            text=True,
            capture_output=True,
            timeout=timeout,
            check=False,
        )
        assert code in (None, done.returncode), f"{done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def emit(self, payload, **options):
        """The hook's answer, or {} for silence."""
        return json.loads(self.run("emit", stdin=payload, **options).stdout or "{}")

    def log(self):
        lines = self.paths.log.read_bytes().split(b"\n") if self.paths.log.exists() else []
        return [json.loads(line) for line in lines if line.endswith(b"}")]

    def daemon_is_running(self):
        return is_locked(self.paths.daemon_lock)

    def close(self):
        """End the daemon that this sandbox started, if it did."""
        if self.paths.run.is_dir():
            self.paths.stopped.touch()
        wait_for(lambda: not is_locked(self.paths.run / "start.lock"))
        if self.daemon_is_running():
            pids = [entry["pid"] for entry in self.log() if entry["event"] == "daemon.started"]
            with suppress(ProcessLookupError, IndexError):
                os.kill(pids[-1], signal.SIGTERM)
            wait_for(lambda: not self.daemon_is_running())
