"""Where Claude Code keeps its instructions, skills and plugins."""
