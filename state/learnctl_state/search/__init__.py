"""Searching the stored turns."""
