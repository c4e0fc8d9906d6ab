"""A session's retrospective: asking for one, and its file."""
