"""A deep forest that learns numbers in place of classes."""
