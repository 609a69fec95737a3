"""Learners that turn each window of an image or sequence into a class vector."""
