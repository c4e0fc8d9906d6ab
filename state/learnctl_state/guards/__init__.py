"""Guards in the library, what they stopped, and how they fit the past."""
