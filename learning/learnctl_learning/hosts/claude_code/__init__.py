"""Claude Code's transcripts and hooks. Nothing outside this package knows their field names."""
