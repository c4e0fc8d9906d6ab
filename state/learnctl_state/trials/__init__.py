"""Skills' cases, the texts that a trial compares, and what trials have shown."""
