"""Which layout a path holds."""
