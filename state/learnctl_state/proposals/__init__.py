"""Changes that wait for a person, and the gate that every pass goes through."""
