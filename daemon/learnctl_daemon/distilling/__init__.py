"""The passes that read turns for lessons, drafts and instructions."""
