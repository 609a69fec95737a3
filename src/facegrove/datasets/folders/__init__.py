"""What a tree of folders says about classes, splits and people, and what lies near it."""
