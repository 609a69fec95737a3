"""What the learners read from an aligned face. Each source gives an image of bytes, and fits nothing."""
