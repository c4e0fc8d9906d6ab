"""Reflection: writing drafts, and picking up the agent's own."""
