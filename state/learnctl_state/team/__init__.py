"""The shared files of a checkout, their history, and what the person decided of them."""
