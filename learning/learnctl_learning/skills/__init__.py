"""What a skill is made of, and the decisions about its fork."""
