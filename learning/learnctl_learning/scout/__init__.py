"""Growing skills: when to ask the model, what to show it, and the checks on what it answers."""
