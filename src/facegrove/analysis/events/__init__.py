"""Events tables: reading them, finding them beside the videos, and giving each recording its rows."""
