"""Finding signals as turns are stored."""
