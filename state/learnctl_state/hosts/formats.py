"""Which files are transcripts, and in whose format. It needs no folder, so any process can ask."""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from learnctl_learning.hosts.claude_code import actions as claude_actions
from learnctl_learning.hosts.claude_code import parser as claude_code
from learnctl_learning.hosts.claude_code.wire import call_ids
from learnctl_learning.hosts.codex import actions as codex_actions
from learnctl_learning.hosts.codex import parser as codex
from learnctl_learning.hosts.lines import Carry, LineParser, Wanted, seconds
from learnctl_learning.steps.actions import Action

OPENING_BYTES = 256
_NOT_SESSIONS = ("tool-results", "memory")
_ROLLOUT = "rollout-"
_THREAD = re.compile(r"rollout-.*?(.{36})(?:_.{36})?")  # a reverted thread's file has a second id
_OPENING_LINES = 50
_CWD = re.compile(rb'"cwd":\s*("(?:[^"\\]|\\.)*")')


def is_transcript(path: str) -> bool:
    folder, name = os.path.split(path)
    return name.endswith(".jsonl") and may_hold_any(os.path.basename(folder))


def may_hold_any(folder_name: str) -> bool:
    return folder_name not in _NOT_SESSIONS


def session_of(path: str) -> str:
    name = os.path.splitext(os.path.basename(path))[0]
    return found[1] if (found := _THREAD.fullmatch(name)) else name


def parser(path: str, opening: bytes, carry: Carry, wanted: Wanted) -> LineParser:
    """`opening` is how the file begins, which tells a rollout that was given another name."""
    kind = codex.Parser if _is_rollout(path, opening) else claude_code.Parser
    return kind(session_of(path), carry, wanted)


def needed_for(
    wanted: Callable[[bytes], bool], path: str, opening: bytes, lines: Callable[[], Iterator[bytes]]
) -> Iterator[bytes]:
    """The lines that a parser must be fed to give the steps of the wanted ones.

    A rollout's lines build on all that came before, and so does a message in Claude Code's queue.
    Otherwise only a call and its result belong together.
    """
    if _is_rollout(path, opening):
        return lines()
    ids = {}
    for place, line in enumerate(lines()):
        if wanted(line):
            if b'"queue-operation"' in line:
                return lines()
            ids[place] = call_ids(line)
    calls = set().union(*ids.values())
    return (line for place, line in enumerate(lines()) if place in ids or calls & call_ids(line))


def first_folder(path: str) -> str:
    """The folder in which a transcript's session began, or "". Both hosts call it `cwd`."""
    with suppress(OSError, ValueError), open(path, "rb") as file:
        for line in islice(file, _OPENING_LINES):
            if found := _CWD.search(line):
                return str(json.loads(found[1]))
    return ""


def actions(path: str, words: Sequence[str]) -> Iterator[tuple[float, Action]]:
    """The shell calls and edits on the lines that have one of these ASCII words, in any case.

    Each comes with its time. Raises OSError.
    """
    wanted = [word.lower().encode() for word in words]
    with open(path, "rb") as file:
        is_rollout = _is_rollout(path, file.peek(OPENING_BYTES)[:OPENING_BYTES])
        actions_in = codex_actions.actions_in if is_rollout else claude_actions.actions_in
        for line in file:
            if any(word in line.lower() for word in wanted):
                with suppress(ValueError, RecursionError):
                    yield from ((seconds(at), action) for at, action in actions_in(line) if action)


def _is_rollout(path: str, opening: bytes) -> bool:
    return os.path.basename(path).startswith(_ROLLOUT) or b'"session_meta"' in opening
