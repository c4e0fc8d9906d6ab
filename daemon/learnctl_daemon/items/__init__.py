"""The commands that work on every kind of item."""
