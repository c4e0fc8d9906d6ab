"""Which files are transcripts, and in whose format. It needs no folder, so any process can ask."""

import os
from collections.abc import Callable, Iterator

from learnctl_learning.hosts.claude_code import parser as claude_code
from learnctl_learning.hosts.claude_code.wire import call_ids
from learnctl_learning.hosts.codex import parser as codex
from learnctl_learning.hosts.lines import Carry, LineParser

OPENING_BYTES = 256
_NOT_SESSIONS = ("tool-results", "memory")
_ROLLOUT = "rollout-"
_ID_LENGTH = 36


def is_transcript(path: str) -> bool:
    folder, name = os.path.split(path)
    return name.endswith(".jsonl") and may_hold_any(os.path.basename(folder))


def may_hold_any(folder_name: str) -> bool:
    return folder_name not in _NOT_SESSIONS


def session_of(path: str) -> str:
    name = os.path.splitext(os.path.basename(path))[0]
    return name[-_ID_LENGTH:] if name.startswith(_ROLLOUT) else name


def parser(path: str, opening: bytes, carry: Carry, *, include_automated: bool) -> LineParser:
    """`opening` is how the file begins, which tells a rollout that was given another name."""
    kind = codex.Parser if _is_rollout(path, opening) else claude_code.Parser
    return kind(session_of(path), carry, include_automated=include_automated)


def needed_for(
    wanted: Callable[[bytes], bool], path: str, opening: bytes, lines: Callable[[], Iterator[bytes]]
) -> Iterator[bytes]:
    """The lines that a parser must be fed to give the steps of the wanted ones.

    A rollout's lines build on all that came before. Elsewhere only a call and its result do.
    """
    if _is_rollout(path, opening):
        return lines()
    ids = {place: call_ids(line) for place, line in enumerate(lines()) if wanted(line)}
    calls = set().union(*ids.values())
    return (line for place, line in enumerate(lines()) if place in ids or calls & call_ids(line))


def _is_rollout(path: str, opening: bytes) -> bool:
    return os.path.basename(path).startswith(_ROLLOUT) or b'"session_meta"' in opening
