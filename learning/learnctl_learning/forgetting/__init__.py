"""Recognising what is to be forgotten."""
