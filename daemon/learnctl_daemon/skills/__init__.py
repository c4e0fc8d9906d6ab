"""Serving the library's skills, and following the originals of forks."""
