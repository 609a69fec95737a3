"""Plumbing: threads, Dask, files, escaping, fonts and the model file."""
