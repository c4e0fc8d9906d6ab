"""Facts and instincts: finding them, rating them, and choosing which to tell."""
