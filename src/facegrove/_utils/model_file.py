"""The model file: safetensors arrays and a JSON description of the objects that hold them.

Nothing in it is code. Only classes marked `stored_as` can be named in a file, and a checksum covers everything.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from facegrove._utils.files import atomic_write
from facegrove._utils.migration import from_format_1
from facegrove.errors import FacegroveError

FORMAT_VERSION = 2
SUFFIX = ".fgv"

_MARK = "facegrove_format"
_CONTENTS = {
    "face_model": "an expression model, which Recognizer.load opens",
    "fitted": "an estimator, which load_model opens, and not an expression model",
}
_CLASSES: dict[str, Any] = {}
TYPES: dict[type, tuple[str, tuple[str, ...]]] = {}
"""For each class, its name in the format and those of its fields."""


def stored_as[Class: type](name: str, *field_names: str) -> Callable[[Class], Class]:
    """Allow a dataclass in model files, with its fields under these names, in order.

    A field that a file lacks has its default. A class with a compact form gives its values in `to_stored`, and
    takes them back by name in `from_stored`.
    """

    def register(cls: Class) -> Class:
        _CLASSES[name], TYPES[cls] = cls, (name, field_names)
        return cls

    return register


def save(model: object, path: Path) -> None:
    arrays: dict[str, np.ndarray] = {}
    description = json.dumps(_encode(model, arrays))
    arrays["description"] = np.frombuffer(description.encode(), np.uint8)
    arrays["checksum"] = _checksum(arrays)
    with atomic_write(path) as file:
        file.write(safetensors.numpy.save(arrays, {_MARK: str(FORMAT_VERSION)}))


def load(path: Path, kind: str) -> Any:
    """`kind` is the type that the file must hold: `face_model` or `fitted`."""
    if not path.is_file():
        raise FacegroveError(f"There is no model file at {path}.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            version = int((file.metadata() or {})[_MARK])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if version <= FORMAT_VERSION:
            if not np.array_equal(arrays.pop("checksum"), _checksum(arrays)):
                raise ValueError("its checksum does not match")
            description = json.loads(arrays["description"].tobytes())
            description = from_format_1(description) if version == 1 else description
            if description["type"] != kind:
                raise FacegroveError(f"{path} holds {_CONTENTS[description['type']]}.")
            return _decode(description, arrays)
    except FacegroveError:
        raise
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
    if isinstance(value, np.random.RandomState):
        return {"random_state": _encode(value.get_state(), arrays)}
    if isinstance(value, range):
        return _encode(list(value), arrays)
    if type(value) not in TYPES:
        raise FacegroveError(f"A {type(value).__name__} cannot be saved without pickle, which model files never use.")
    name, field_names = TYPES[type(value)]
    items = value.to_stored() if hasattr(value, "to_stored") else [getattr(value, each.name) for each in fields(value)]
    return {"type": name} | {key: _encode(item, arrays) for key, item in zip(field_names, items, strict=True)}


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
        case {"random_state": state}:
            generator = np.random.RandomState()
            generator.set_state(_decode(state, arrays))
            return generator
        case {"type": name, **encoded}:
            cls, stored = _CLASSES[name], {str(key): _decode(item, arrays) for key, item in encoded.items()}
            if hasattr(cls, "from_stored"):
                return cls.from_stored(**stored)
            attributes = {key: each.name for key, each in zip(TYPES[cls][1], fields(cls), strict=True)}
            return cls(**{attributes[key]: item for key, item in stored.items()})
    return value
