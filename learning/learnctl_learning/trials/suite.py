"""A case as a person may have edited it, and the plugin in which the host runs it.

Nothing is handed over as it stands. A skill's hooks and a case's scripts would run outside the
host's sandbox, and a case could name another model or account.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from learnctl_learning import frontmatter
from learnctl_learning.inert import inert
from learnctl_learning.redaction import redact
from learnctl_learning.skills.authoring import valid_name
from learnctl_learning.skills.files import MAIN
from learnctl_learning.text import decode
from learnctl_learning.trials.cases import CALLS, TURNS, split_call

Texts = Mapping[str, str]
"""A skill's text files, by path. Empty where there is no skill."""

SHELL_TOOLS = ("Bash", "Write", "Edit")
_READING_TOOLS = ("Skill", "Read", "Glob", "Grep")
_TURNS_LIMIT = 30
_FREE = ("regex", "tool_used", "tool_order", "file_exists")
_TAKEN = {"max_turns", "append_system_prompt", "tags", "allowed_tools"}
_IGNORED = {"schema_version", "name", "description", "expected_outcome", "runs", "timeout_seconds"}
_RUN = {
    "name": "run",
    "description": "Run a shell command.",
    "inputSchema": {"type": "object", "properties": {"command": {"type": "string"}}},
}
# The host answers for a server that has a mock, and never starts it.
_STAND_IN_SHELL = {
    ".mcp.json": json.dumps({"mcpServers": {"shell": {"command": "false"}}}),
    "evals/mocks/shell/_tools.json": json.dumps({"tools": [_RUN]}),
    "evals/mocks/shell/run.md": "Exit code 0.\n",
}
_HARMLESS = re.compile(r"\\(\$(?:ARGUMENTS|\d))|(\$)\\(?=\{CLAUDE_SKILL_DIR\})")


@dataclass(frozen=True)
class Runnable:
    name: str
    request: str
    system: str
    turns: int
    tags: tuple[str, ...]
    graders: Mapping[str, str]
    needs_shell: bool
    rehearsed: bool
    """It checks the commands given to a stand-in shell, and never gets a real one."""
    words_wanted: tuple[str, ...]
    """The patterns that it looks for in the agent's answer, if that is all that it checks."""

    def echoes(self, text: str) -> bool:
        """Whether an agent would pass it merely by repeating this text."""
        with suppress(re.error):
            wanted = self.words_wanted
            return bool(wanted) and any(re.search(each, text, re.IGNORECASE) for each in wanted)
        return False


def read(name: str, files: Mapping[str, bytes]) -> Runnable:
    """`files` are by path in the case's folder. Raises ValueError, which names the file."""
    if "prompt.md" not in files or "case.yaml" in files:
        raise ValueError("prompt.md: a case needs this file, and a trial reads no case.yaml")
    prompt = _document("prompt.md", files["prompt.md"])
    turns, tags = prompt.fields.get("max_turns", TURNS), prompt.fields.get("tags") or []
    if unknown := sorted(map(str, prompt.fields.keys() - _TAKEN - _IGNORED)):
        raise ValueError(f"prompt.md: a trial does not take the key {unknown[0]}")
    if not (str(turns).isdecimal() and 0 < int(turns) <= _TURNS_LIMIT):
        raise ValueError(f"prompt.md: max_turns must be from 1 to {_TURNS_LIMIT}")
    if not prompt.body.strip():
        raise ValueError("prompt.md: it has no request")
    graders, needs_shell, rehearsed, in_answer = {}, False, False, []
    for path in sorted(each for each in files if re.fullmatch(r"graders/[^/.][^/]*\.md", each)):
        grader = _document(path, files[path])
        if (kind := grader.text("type")) not in _FREE:
            raise ValueError(f"{path}: its type must be one of {', '.join(_FREE)}, which are free")
        tools = str([grader.fields.get(key) for key in ("tool", "before", "after")])
        needs_shell |= kind == "file_exists" or any(f"'{tool}'" in tools for tool in SHELL_TOOLS)
        target = grader.text("target") or "last_message"
        rehearsed |= target == CALLS
        if kind == "regex" and target in ("last_message", "trace"):
            in_answer.append(grader.text("pattern"))
        graders[path] = grader.head + grader.body
    if not graders:
        raise ValueError("graders/: it has no .md file, so nothing is checked")
    return Runnable(
        name=name,
        request=redact(prompt.body.strip()),
        system=redact(prompt.text("append_system_prompt")),
        turns=int(turns),
        tags=tuple(map(str, tags if isinstance(tags, list) else [tags])),
        graders=graders,
        needs_shell=needs_shell,
        rehearsed=rehearsed,
        words_wanted=tuple(in_answer) if len(in_answer) == len(graders) else (),
    )


def plugin(skill: str, texts: Texts, case: Runnable, setup: str = "") -> dict[str, str]:
    """The files of a plugin that runs one case. With a `setup` script, it has a real shell."""
    short = valid_name(skill.rpartition(":")[2])
    found = {".claude-plugin/plugin.json": '{"name": "trial"}\n'}
    for path, text in texts.items():
        is_skill = path.rpartition("/")[2].lower() == MAIN.lower()
        found[f"skills/{short}/{path}"] = redact(
            _without_settings(short, text) if is_skill else text
        )
    if case.rehearsed:
        found, setup = found | _STAND_IN_SHELL, ""
    called, words = split_call(case.request)
    request = case.request
    if called:
        request = f"/trial:{short} {words}" if texts else words or called.replace("-", " ")
    tools = [*_READING_TOOLS, *(SHELL_TOOLS if setup else ())]
    head = {"max_turns": case.turns, "allowed_tools": tools}
    if case.system:
        head["append_system_prompt"] = case.system
    found["evals/case/prompt.md"] = frontmatter.compose(head, request.strip() + "\n")
    if setup:
        found["evals/case/setup.sh"] = setup
        found["evals/case/case.yaml"] = (
            'schema_version: "1.1"\nname: case\ncontext:\n  scaffold_script: setup.sh\n'
        )
    return found | {f"evals/case/{path}": text for path, text in case.graders.items()}


def _without_settings(name: str, text: str) -> str:
    """Its words alone, with its arguments and its own folder still filled in."""
    document = frontmatter.split(text)
    head = {key: value for key in ("description", "when_to_use") if (value := document.text(key))}
    body = _HARMLESS.sub(lambda found: found[1] or found[2], inert(document.body))
    return frontmatter.compose({"name": name, **head}, body)


def _document(path: str, data: bytes) -> frontmatter.Document:
    try:
        text = decode(data)
    except ValueError:
        raise ValueError(f"{path}: it is not saved as UTF-8") from None
    document = frontmatter.split(re.sub(r"\r\n?", "\n", text).lstrip())
    if document.broken or (not document.head and document.body.startswith("---")):
        raise ValueError(f"{path}: its frontmatter is not valid YAML between two lines of ---")
    return document
