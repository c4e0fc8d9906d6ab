"""Showing outcomes: the words for them, and the report in a terminal and as a page."""
