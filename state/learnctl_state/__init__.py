"""All that lasts: the database, the library files and the config."""
