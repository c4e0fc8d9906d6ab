"""What runs have read, spent and scheduled."""
