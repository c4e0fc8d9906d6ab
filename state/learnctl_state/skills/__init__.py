"""Skills: those that the agent can see, and the library's own."""
