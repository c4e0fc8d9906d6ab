"""What answers each command, one module per area."""
