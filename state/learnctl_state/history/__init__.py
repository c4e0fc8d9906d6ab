"""The one write path: staged changes, the operations that they become, and undo."""
