"""Copies of pictures and videos with their results drawn on, and a video's timeline."""

from facegrove.annotation.labelling import annotate

__all__ = ["annotate"]
