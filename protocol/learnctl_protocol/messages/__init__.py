"""Requests and their replies, one module per area. Replies are what `--json` prints."""
