"""The passes that clean up lessons, skills and instruction files."""
