"""What the scout reads from the store, and how its ideas become changes."""
