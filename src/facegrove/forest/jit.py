"""How this package's kernels are compiled and cached."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event

# Numba only notices edits to a kernel's own file, not to the files of the functions it calls.
_SOURCE_DIGEST = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest()


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(function, **options)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It runs without the interpreter lock and is cached if possible."""
    function.__qualname__ += f"_{_SOURCE_DIGEST[:12]}"
    compiled = _compiled(function, nogil=True)
    try:
        compiled.enable_caching()
    except RuntimeError:  # Numba found no folder that it can write to.
        _CompileNotice.outlook = "no folder can keep them for later runs, so set NUMBA_CACHE_DIR to spare this wait"

    def run(*arguments: Any) -> Any:
        try:
            return compiled(*arguments)
        except OSError as error:  # Only the cache can fail so, and by then the kernel is compiled and has not run.
            logging.getLogger("facegrove").warning("Cannot keep a compiled kernel for later runs: %s.", error.strerror)
            return compiled(*arguments)

    return run


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. Neither may allocate: that spares every array's reference count."""
    return _compiled(function, forceinline=True, no_cpython_wrapper=True)


def spliced(function: Callable[..., Any]) -> Any:
    """As `inlined`, but pasted into its one caller, which spares compiling all that it calls once more.

    Pasting is slow too, most of all into a function that is itself pasted: time a first run before choosing it.
    """
    return _compiled(function, inline="always")


class _CompileNotice(event.Listener):
    given = False
    outlook = "later runs reuse them"

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.given = True
            logging.getLogger("facegrove").warning("Compiling the forest kernels for this CPU; %s.", self.outlook)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
