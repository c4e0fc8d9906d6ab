"""Writing transcripts in Claude Code's format."""

import json
import re
import time
from datetime import UTC, datetime
from uuid import uuid4

REJECTION = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class Session:
    """Each method appends to the transcript at once, and returns the session for chaining."""

    def __init__(self, claude, cwd, clock=time.time, **fields):
        self.id = str(uuid4())
        self.cwd = cwd
        self.path = claude / "projects" / re.sub(r"\W", "-", str(cwd))[-80:] / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.uuids = []
        self._clock = clock
        self._fields = {"entrypoint": "cli", "gitBranch": "main", "isSidechain": False, **fields}

    def record(self, kind, content, **fields):
        record = {
            "type": kind,
            "message": {"role": kind, "content": content},
            "parentUuid": self.uuids[-1] if self.uuids else None,
            "uuid": str(uuid4()),
            "timestamp": datetime.fromtimestamp(self._clock(), UTC).isoformat(),
            "sessionId": self.id,
            "cwd": str(self.cwd),
            **self._fields,
            **fields,
        }
        self.uuids.append(record["uuid"])
        return self.raw(json.dumps(record, ensure_ascii=False).encode() + b"\n")

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def user(self, words):
        return self.record("user", words, origin={"kind": "human"}, promptSource="typed")

    def agent(self, prose="Done.", **fields):
        return self.record("assistant", [{"type": "text", "text": prose}], **fields)

    def chat(self, *prompts):
        """Each prompt with a short reply: two turns apiece."""
        for words in prompts:
            self.user(words).agent()
        return self

    def tool(self, name, arguments, result="", *, failed=False, **fields):
        call = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": arguments}
        outcome = {"tool_use_id": call["id"], "content": result, "is_error": failed}
        self.record("assistant", [call])
        return self.record("user", [{"type": "tool_result", **outcome}], **fields)

    def bash(self, command, output="", *, error=None):
        result = f"Exit code 1\n{error}" if error else output
        return self.tool("Bash", {"command": command}, result, failed=bool(error))

    def reject(self, command, feedback=None):
        fields = {"toolDenialKind": "user-rejected", "userFeedback": feedback}
        return self.tool("Bash", {"command": command}, REJECTION, failed=True, **fields)

    def interrupt(self):
        return self.record("user", [{"type": "text", "text": "[Request interrupted by user]"}])

    def command(self, skill, arguments=""):
        """A typed `/skill`."""
        return self.user(
            f"<command-message>{skill}</command-message>\n<command-name>/{skill}</command-name>\n"
            f"<command-args>{arguments}</command-args>"
        )

    def payload(self, event, **fields):
        """What a hook of this session gets on standard input."""
        common = {"session_id": self.id, "transcript_path": str(self.path), "cwd": str(self.cwd)}
        return json.dumps({**common, "hook_event_name": event, **fields})
