"""Where a call was made, relative to its checkout."""
