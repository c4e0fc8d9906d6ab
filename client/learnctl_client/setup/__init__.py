"""Installing, removing and checking an installation."""
