import hashlib
import logging
import shutil
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from datasets.trees import write

from facegrove.errors import FacegroveError
from facegrove.faces import downloading, package_index
from facegrove.faces.downloading import NetworkFile, Wheel, read_network

WEIGHTS = b"made-up weights"
FILE = NetworkFile("madeup/modules/net.tflite", hashlib.sha256(WEIGHTS).hexdigest())


@pytest.fixture
def cached(tmp_path, monkeypatch):
    monkeypatch.setattr(downloading, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache" / "networks" / FILE.name


@pytest.fixture
def wheel(tmp_path, monkeypatch, cached):
    """A wheel for another platform, in a package index on disk."""
    path = tmp_path / "index" / "madeup" / "madeup-1.0-cp27-cp27m-win32.whl"
    path.parent.mkdir(parents=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(FILE.path_in_wheel, WEIGHTS)
    (path.parent / "index.html").write_text(f'<a href="{path.name}">{path.name}</a>')
    for name in ("FACEGROVE_MODELS", "UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "index").as_uri())
    return Wheel("madeup==1.0", path.name, hashlib.sha256(path.read_bytes()).hexdigest(), (FILE,))


def test_first_runs_at_once_download_once(wheel, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "facegrove"), ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read_network, [FILE] * 4, [wheel] * 4)) == [WEIGHTS] * 4
    assert caplog.text.count("Downloading the face networks") == 1
    shutil.rmtree(tmp_path / "index")
    assert read_network(FILE, wheel) == WEIGHTS


def test_a_damaged_cache_is_mended(wheel, cached):
    read_network(FILE, wheel)
    cached.write_bytes(WEIGHTS[:-1])
    assert read_network(FILE, wheel) == cached.read_bytes() == WEIGHTS


def test_a_wheel_with_another_hash_is_not_opened(wheel, cached):
    with pytest.raises(FacegroveError, match=r"(?i)hash"):
        read_network(FILE, wheel._replace(sha256="0" * 64))
    assert not cached.exists()


def test_a_file_with_another_hash_is_refused(wheel):
    with pytest.raises(FacegroveError, match="does not match its SHA-256"):
        read_network(FILE._replace(sha256="0" * 64), wheel)


def test_a_failed_download_says_how_to_work_offline(wheel, tmp_path):
    shutil.rmtree(tmp_path / "index")
    with pytest.raises(FacegroveError, match=r"FACEGROVE_MODELS.*net\.tflite.*madeup-1\.0"):
        read_network(FILE, wheel)


def test_an_offline_folder_is_checked_and_replaces_the_download(wheel, cached, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEGROVE_MODELS", str(tmp_path))
    with pytest.raises(FacegroveError, match=r"net\.tflite is missing or damaged"):
        read_network(FILE, wheel)
    (tmp_path / FILE.name).write_bytes(b"other weights")
    with pytest.raises(FacegroveError, match=r"net\.tflite is missing or damaged"):
        read_network(FILE, wheel)
    (tmp_path / FILE.name).write_bytes(WEIGHTS)
    assert read_network(FILE, wheel) == WEIGHTS
    assert not cached.exists()


PIP, UV = "[global]\nindex-url = {}\n", 'index-url = "{}"\n'


@pytest.fixture
def configure(wheel, tmp_path, monkeypatch):
    """Writes a settings file that names an index on disk. This computer's own settings are out of sight."""
    for name in ("PIP_INDEX_URL", "PIP_CONFIG_FILE", "UV_CONFIG_FILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "venv"))
    monkeypatch.setattr(package_index, "user_config_path", lambda: tmp_path / "home/.config")
    monkeypatch.setattr(package_index, "_SYSTEM_SETTINGS", [tmp_path / "etc"])

    def configure(name, text, index="index"):
        return write(tmp_path / name, text.format((tmp_path / index).as_uri()))

    configure("etc/pip/pip.conf", PIP, "empty")  # The weakest setting, so that no test can reach the public index.
    return configure


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("etc/pip.conf", PIP),
        ("venv/pip.conf", PIP),
        ("home/.pip/pip.conf", "\ufeff" + PIP.replace("\n", "\r\n")),
        ("home/.config/pip/pip.conf", "[install]\nindex_url: {}\nproxy = 100%\n"),
        ("etc/uv/uv.toml", UV),
        ("home/.config/uv/uv.toml", "[pip]\n" + UV),
        ("home/.config/uv/uv.toml", '[[index]]\nurl = "file:///none"\n[[index]]\nurl = "{}"\ndefault = true\n'),
    ],
)
def test_an_index_in_pip_s_or_uv_s_settings_is_used(wheel, configure, name, text):
    configure(name, text)
    assert read_network(FILE, wheel) == WEIGHTS


@pytest.mark.parametrize(("variable", "text"), [("PIP_CONFIG_FILE", PIP), ("UV_CONFIG_FILE", UV)])
def test_a_variable_may_name_the_settings_file(wheel, configure, monkeypatch, variable, text):
    monkeypatch.setenv(variable, str(configure("elsewhere", text)))
    assert read_network(FILE, wheel) == WEIGHTS


@pytest.mark.parametrize("name", ["pip/pip.conf", "uv/uv.toml"])
def test_damaged_settings_are_named_and_a_variable_overrules_them(wheel, configure, monkeypatch, tmp_path, name):
    configure(f"home/.config/{name}", "[unclosed")
    with pytest.raises(FacegroveError, match=name):
        read_network(FILE, wheel)
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "index").as_uri())
    assert read_network(FILE, wheel) == WEIGHTS
