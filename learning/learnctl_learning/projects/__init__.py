"""Telling which folders are one project."""
