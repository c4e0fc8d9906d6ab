"""Decisions, as values in and values out. No socket, database or clock."""
