"""Following faces through a video, so that each person keeps one number."""
