"""The real Claude Code, in a sandbox, talking to its scripted model."""

import json
import shlex
import subprocess
import time

from tests.support.sandbox import API_KEY, wait_for, write


class Claude:
    def __init__(self, binary, box):
        self.binary = str(binary)
        self.box = box

    def run(self, *args, stdin="", cwd=None, env=None):
        return subprocess.run(
            [self.binary, *map(str, args)],
            input=stdin,
            cwd=cwd or self.box.project,
            env=self.box.env | (env or {}),
            text=True,
            capture_output=True,
            timeout=180,
            check=False,
        )

    def ask(self, prompt, *args, **options):
        """One `claude -p` session. Returns the requests that it sent to the model.

        Such a session counts as automated: to learn from it, set `include_automated`.
        """
        before = len(self.box.model.requests)
        done = self.run("-p", "--output-format", "json", *args, stdin=prompt, **options)
        assert done.stdout, done.stderr
        return self.box.model.requests[before:]

    def terminal(self, *args):
        """An interactive session, with onboarding and the trust dialog already answered."""
        state = self.box.home / ".claude.json"
        known = json.loads(state.read_text()) if state.exists() else {}
        known["hasCompletedOnboarding"] = True
        known["customApiKeyResponses"] = {"approved": [API_KEY], "rejected": []}
        known.setdefault("projects", {})[str(self.box.project)] = {"hasTrustDialogAccepted": True}
        write(state, known)
        return Terminal(self.box, [self.binary, *args])


class Terminal:
    """A program inside a private tmux server."""

    def __init__(self, box, command, columns=160, rows=60):
        self._box = box
        env = [f"{name}={value}" for name, value in box.env.items()]
        line = shlex.join(["env", "-i", *env, *map(str, command)])
        size = ["-x", str(columns), "-y", str(rows)]
        self._tmux("new-session", "-d", *size, "-c", str(box.project), line)

    def __enter__(self):
        return self

    def __exit__(self, *exc):
        self._tmux("kill-server")

    def _tmux(self, *args):
        command = ["tmux", "-u", "-S", str(self._box.root / "tmux"), "-f", "/dev/null", *args]
        return subprocess.run(command, env=self._box.env, text=True, capture_output=True).stdout

    def screen(self):
        return self._tmux("capture-pane", "-p").rstrip()

    def press(self, *keys):
        for key in keys:
            self._tmux("send-keys", key)
            time.sleep(0.4)

    def accept_dialog(self):
        """Claude Code ignores keys for a moment after a dialog opens, so Enter is repeated."""
        wait_for(lambda: self.press("Enter") or "Do you want to proceed?" not in self.screen())

    def submit(self, line):
        self._tmux("send-keys", "-l", line)
        time.sleep(0.5)
        self.press("Enter")

    def wait(self, needle, seconds=60):
        try:
            wait_for(lambda: needle in self.screen(), seconds)
        except AssertionError:
            raise AssertionError(f"{needle!r} never appeared:\n{self.screen()}") from None
