"""Reading a shell line: its syntax, and the commands that it runs."""
