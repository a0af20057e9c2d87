"""Users' files: reading them, writing them atomically, and their tables."""
