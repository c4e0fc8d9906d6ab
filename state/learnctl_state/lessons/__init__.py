"""Facts and instincts, with their evidence and deliveries."""
