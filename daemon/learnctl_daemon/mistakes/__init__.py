"""Telling the agent of failures that recur."""
