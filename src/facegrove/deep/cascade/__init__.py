"""Layers of learners, each reading the outputs of the layer before."""
