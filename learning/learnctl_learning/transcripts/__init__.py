"""What happened in a session, what a model is shown of it, and checking quotes against it."""
