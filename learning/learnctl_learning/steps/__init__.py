"""What happened in a session, in learnctl's own terms."""
