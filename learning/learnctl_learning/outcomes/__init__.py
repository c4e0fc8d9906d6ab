"""Judging whether what was learned helps."""
