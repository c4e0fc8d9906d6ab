"""What the clean-ups work on, read as documents, and their edits, staged as changes."""
