class FacegroveError(ValueError):
    """A problem that the user can put right. The message names the cause, and commands print it without a traceback."""
