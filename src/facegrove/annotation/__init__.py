"""Copies of pictures and videos with their results drawn on, and a video's timeline."""

from facegrove.annotation.one_file import annotate

__all__ = ["annotate"]
