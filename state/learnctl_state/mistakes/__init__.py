"""Failures that recur, and what got past them."""
