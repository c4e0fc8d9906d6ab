"""Which repository or folder a path lies in, and asking git about it."""
