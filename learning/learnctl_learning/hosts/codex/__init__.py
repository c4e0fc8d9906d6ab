"""Codex's rollout and hook formats."""
