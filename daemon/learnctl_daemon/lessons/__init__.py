"""Learning facts and instincts, telling the agent of them, and the commands about them."""
