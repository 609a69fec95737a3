"""Labelling a folder of photos while a model learns from the labels."""
