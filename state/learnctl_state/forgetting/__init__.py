"""Removing something from all that learnctl stores, for good."""
