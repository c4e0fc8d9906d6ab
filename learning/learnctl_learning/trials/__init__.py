"""Cases for a skill, and what running them on two of its texts shows."""
