"""Who decides, and the edits that are proposed for instruction files."""
