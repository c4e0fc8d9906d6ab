"""Sessions' retrospectives, which wait for a person."""
