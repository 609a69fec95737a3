"""Which package index the user's own tools are set to."""

import os
import sys
import tomllib
from collections.abc import Iterator
from configparser import RawConfigParser
from pathlib import Path

from platformdirs import user_config_path

from facegrove.errors import FacegroveError

_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")
_SYSTEM_SETTINGS = (Path("/etc/xdg"), Path("/etc"))


def chosen_index() -> str | None:
    return next(filter(None, _index_settings()), None)


def _index_settings() -> Iterator[str | None]:
    """Each setting that may name the index, the strongest first. Neither pip nor uv need be installed."""
    yield from map(os.environ.get, _INDEX_VARIABLES)
    folders = [user_config_path(), *_SYSTEM_SETTINGS]
    for path in filter(os.path.isfile, _files("UV_CONFIG_FILE", [folder / "uv/uv.toml" for folder in folders])):
        try:
            uv = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise FacegroveError(f"{path} is not valid TOML: {error}") from error
        yield from (index.get("url") for index in uv.get("index", []) if index.get("default"))
        yield from (table.get("index-url") for table in (uv, uv.get("pip", {})))

    user_files = [Path(sys.prefix, "pip.conf"), folders[0] / "pip/pip.conf", Path.home() / ".pip/pip.conf"]
    system_files = [folder / name for name in ("pip.conf", "pip/pip.conf") for folder in _SYSTEM_SETTINGS]
    pip = RawConfigParser()
    pip.read(reversed(_files("PIP_CONFIG_FILE", user_files + system_files)), encoding="utf-8-sig")
    for section in "install", "global":
        yield from (pip.get(section, key, fallback=None) for key in ("index-url", "index_url"))


def _files(variable: str, usual: list[Path]) -> list[Path]:
    return [Path(named)] if (named := os.environ.get(variable)) else usual
