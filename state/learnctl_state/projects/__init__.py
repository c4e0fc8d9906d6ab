"""Which project a folder belongs to, and what each project holds."""
