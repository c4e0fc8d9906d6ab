"""Where Codex keeps its rollouts, instructions, skills and hooks."""
