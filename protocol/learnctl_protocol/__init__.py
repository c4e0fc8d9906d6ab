"""What the daemon and its clients agree on: messages, framing, and where things are."""
