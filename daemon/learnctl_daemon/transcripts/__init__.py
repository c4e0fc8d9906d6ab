"""Watching transcripts, and storing their turns."""
