"""Running passes: when, and under which limits."""
