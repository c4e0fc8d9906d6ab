"""The formats of the agents that learnctl learns from."""
