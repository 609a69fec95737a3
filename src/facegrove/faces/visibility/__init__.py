"""Whether a face can be read, or is turned away or covered.

`detector` scores a face, `lenses` measures dark glasses, `obstacles` decides what is in the way, and `scope` holds
what a model has learned to read.
"""
