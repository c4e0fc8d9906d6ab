"""`share`, and telling a session of the shared items that were accepted."""
