"""`projects` and `observations`."""
