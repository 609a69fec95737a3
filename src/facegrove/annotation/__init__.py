"""Copies of pictures and videos with their results drawn on, and a video's timeline."""
