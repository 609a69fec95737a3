"""From a picture to aligned faces: read, detect, fit landmarks, align."""
