"""Checking calls against guards, learning guards, and `guard`."""
