"""Joining and deleting projects, with all that they hold."""
