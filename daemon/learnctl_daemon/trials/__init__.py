"""Trying a change to a skill before it is adopted."""
