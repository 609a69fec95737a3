"""The model file: safetensors arrays and a JSON description of the objects that hold them.

Nothing in it is code. Only classes marked `storable` can be named in a file, and a checksum covers everything.
"""

import hashlib
import json
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors
import safetensors.numpy

from facegrove.errors import FacegroveError
from facegrove.files import atomic_write

FORMAT_VERSION = 1
SUFFIX = ".fgv"

_MARK = "facegrove_format"
_Class = TypeVar("_Class", bound=type)
_CLASSES: dict[str, Any] = {}


def storable(cls: _Class) -> _Class:
    """Allow a class in model files, as its public attributes or through its own `to_state` and `from_state`.

    Its name and those attributes' names are then part of the format.
    """
    _CLASSES[cls.__name__] = cls
    return cls


def save(model: object, path: Path) -> None:
    arrays: dict[str, np.ndarray] = {}
    description = json.dumps(_encode(model, arrays))
    arrays["description"] = np.frombuffer(description.encode(), np.uint8)
    arrays["checksum"] = _checksum(arrays)
    with atomic_write(path) as file:
        file.write(safetensors.numpy.save(arrays, {_MARK: str(FORMAT_VERSION)}))


def load(path: Path) -> Any:
    if not path.is_file():
        raise FacegroveError(f"There is no model file at {path}.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            version = int((file.metadata() or {})[_MARK])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if version <= FORMAT_VERSION:
            if not np.array_equal(arrays.pop("checksum"), _checksum(arrays)):
                raise ValueError("its checksum does not match")
            return _decode(json.loads(arrays["description"].tobytes()), arrays)
    except OSError as error:
        raise FacegroveError(f"Cannot read {path}: {error}.") from error
    except (safetensors.SafetensorError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise FacegroveError(f"{path} is damaged or is not a facegrove model ({error}).") from error
    raise FacegroveError(f"{path} has model format {version}, which needs a newer facegrove.")


def is_model_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() == SUFFIX or _MARK.encode() in file.read(64)


def _checksum(arrays: dict[str, np.ndarray]) -> np.ndarray:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.data)
    return np.frombuffer(digest.digest(), np.uint8)


def _encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), arrays)}
    if isinstance(value, dict):
        return {"dict": _encode([list(pair) for pair in value.items()], arrays)}
    if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
        return {"objects" if value.dtype == object else "strings": _encode(value.tolist(), arrays)}
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = np.ascontiguousarray(value)
        return {"array": name}
    if _CLASSES.get(type(value).__name__) is not type(value):
        raise FacegroveError(f"A {type(value).__name__} cannot be saved without pickle, which model files never use.")
    state = value.to_state() if hasattr(value, "to_state") else vars(value)
    # Private attributes are scikit-learn's own bookkeeping, such as requests for metadata.
    public = {name: _encode(item, arrays) for name, item in state.items() if not name.startswith("_")}
    return {"class": type(value).__name__, "state": public}


def _decode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    match value:
        case list():
            return [_decode(item, arrays) for item in value]
        case {"tuple": items}:
            return tuple(_decode(items, arrays))
        case {"dict": pairs}:
            return dict(_decode(pairs, arrays))
        case {"strings": items}:
            return np.array(items, str)
        case {"objects": items}:
            return np.array(items, object)
        case {"array": name}:
            return arrays[name]
        case {"class": name, "state": encoded}:
            cls, state = _CLASSES[name], {key: _decode(item, arrays) for key, item in encoded.items()}
            if hasattr(cls, "from_state"):
                return cls.from_state(state)
            instance = cls.__new__(cls)
            vars(instance).update(state)
            return instance
    return value
