"""Which lessons are true of one agent only: those that speak of its own tools or commands."""

import re
from functools import lru_cache

from learnctl_learning.steps.steps import CLAUDE_CODE, CODEX, HostName

_OWN_WORDS: dict[HostName, re.Pattern[str]] = {
    CLAUDE_CODE: re.compile(
        r"\b(?:TodoWrite|Web(?:Fetch|Search)|(?:Multi|Notebook)Edit|AskUserQuestion|ToolSearch"
        r"|(?:Enter|Exit)(?:PlanMode|Worktree)|Task(?:Create|Update|Output|Stop)"
        r"|dangerouslyDisableSandbox|run_in_background|subagent_type)\b"
        r"|\b(?:Read|Edit|Write|Grep|Glob|Task|Agent|Skill)`? tools?\b"
        r"|(?<![\w/.])/[a-z][\w:-]*`? (?:skill|slash command)\b|^There is no skill `"
    ),
    CODEX: re.compile(
        r"\b(?:apply_patch|exec_command|write_stdin|update_plan|(?:spawn|wait|close)_agent"
        r"|request_user_input|require_escalated|yield_time_ms)\b"
        r"|(?<!\w)\$[a-z][\w:-]*`? skill\b"
    ),
}


@lru_cache(maxsize=512)
def holds_for(host: HostName, text: str) -> bool:
    named = [name for name, words in _OWN_WORDS.items() if words.search(text)]
    return not named or host in named
