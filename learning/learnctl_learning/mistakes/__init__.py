"""Mistakes: calls that fail with the same error in session after session."""
