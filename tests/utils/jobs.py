"""A job in a module that a worker process can import."""

import os
import time
import warnings


def shared_job(caller, mark, mishap, item):
    """The caller waits until a worker has taken a job, so that both take part."""
    if os.getpid() != caller:
        mark.write_text(str(os.getpid()))
        print("noise")
        if mishap == "dies":
            os._exit(1)
    for _ in range(6000):
        if mark.exists():
            break
        time.sleep(0.01)
    if mishap == "raises" and item == 3:
        raise ValueError("bad item")
    if mishap == "warns":
        warnings.warn(f"item {item}", stacklevel=1)
    return item, os.getpid()
