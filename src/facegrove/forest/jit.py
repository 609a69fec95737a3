"""How this package's kernels are compiled and cached."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache

# Numba only notices edits to a kernel's own file, not to the files of the functions it calls.
_SOURCE_DIGEST = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest()
# `_KernelCache` relies on Numba's private parts, so later releases load kernels in their own, slower way.
_NEWEST_TESTED_NUMBA = (0, 68)
_OPTIONS: Any = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
INLINED = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    return numba.njit(function, **_OPTIONS | options)


class _KernelCache(FunctionCache):
    """Loads machine code without setting up Numba's compiler, which imports SciPy and takes longer than a photo.

    That is safe because kernels call nothing in Numba's runtime. On a miss, the compiler sets itself up.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It runs without the interpreter lock and is cached if possible."""
    function.__qualname__ += f"_{_SOURCE_DIGEST[:12]}"
    compiled = _compiled(function, nogil=True)
    try:
        if numba.version_info.short <= _NEWEST_TESTED_NUMBA:
            compiled._cache = _KernelCache(function)
        else:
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
    return _compiled(function, **INLINED)


def inlined_by_numba(function: Callable[..., Any]) -> Any:
    """As `inlined`, but pasted into its one caller before LLVM runs, which spares compiling its callees once more.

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
