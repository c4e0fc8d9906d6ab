"""The folders of a checkout that a host gives a meaning."""

import re

WORKTREES = ".claude/worktrees"
"""Where Claude Code puts the worktrees that it makes."""
IN_A_WORKTREE = re.compile(rf"^(?:{re.escape(WORKTREES)}|\.worktrees)/[^/]+/?")
"""The start of a path, from the top of a checkout, that leads into one of its worktrees."""
