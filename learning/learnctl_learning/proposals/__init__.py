"""Which changes wait for a person."""
