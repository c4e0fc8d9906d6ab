"""Following failed calls, explaining those that recur, and telling the agent of them."""
