"""Claude Code's transcript format. Nothing outside this package knows its field names."""
