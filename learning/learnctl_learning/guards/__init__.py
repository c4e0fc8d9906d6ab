"""Checks before a tool call, for what would succeed but is unwanted."""
