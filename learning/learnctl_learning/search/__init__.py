"""Matching and ranking for `search`."""
