"""Recognising, joining and deleting projects."""
