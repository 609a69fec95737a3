"""Videos: decoding them to timed frames as a player shows them, with their cuts and their damage."""

from facegrove.faces.video.reading import Frame, Gap, is_video_file, read_frames

__all__ = ["Frame", "Gap", "is_video_file", "read_frames"]
