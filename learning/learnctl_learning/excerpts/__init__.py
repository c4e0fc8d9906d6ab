"""Showing steps to a model, and checking its quotes."""
