"""Clean-ups: splitting text into units, editing by unit, and proving that nothing was lost."""
