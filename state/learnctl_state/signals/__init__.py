"""What was found without a model."""
