"""Vectorised decision forests. This package knows nothing about faces."""
