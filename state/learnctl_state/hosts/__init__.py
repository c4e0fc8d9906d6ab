"""Where the agents that learnctl learns from keep their files."""
