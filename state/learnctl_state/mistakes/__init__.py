"""Stored failures, the mistakes that they make, and what the person decided about those."""
