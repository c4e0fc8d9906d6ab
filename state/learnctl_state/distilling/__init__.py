"""What the passes that read turns are shown, and what their findings change."""
