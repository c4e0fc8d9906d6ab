"""What a team shares through its repository: the files, and what may not go into them."""
