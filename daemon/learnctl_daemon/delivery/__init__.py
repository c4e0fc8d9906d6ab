"""What answers each hook."""
