"""What can be found in a session without a model."""
