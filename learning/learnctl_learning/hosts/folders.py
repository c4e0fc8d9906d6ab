"""The folders of a checkout that a host gives a meaning."""

WORKTREES = ".claude/worktrees"
"""Where Claude Code puts the worktrees that it makes."""
