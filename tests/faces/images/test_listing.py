import os
from pathlib import Path

import pytest

from facegrove.errors import FacegroveError
from facegrove.faces.images import image_files, is_image_file, report_passed_over


def test_folders_are_listed_without_litter_or_loops(tmp_path):
    root = tmp_path / "set"
    pictures = ["set/a/1.PNG", "set/a/deep/2.heic", "set/b.jpg", "elsewhere/3.tif"]
    litter = ["set/._b.jpg", "set/.DS_Store", "set/Thumbs.db", "set/.cache/4.jpg", "set/__MACOSX/5.jpg"]
    for name in pictures + litter:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (root / "linked").symlink_to(tmp_path / "elsewhere")
    (root / "a" / "loop").symlink_to(root)
    (root / "itself").symlink_to(root / "itself")
    assert image_files(root) == [root / name for name in ("a/1.PNG", "a/deep/2.heic", "b.jpg", "linked/3.tif")]
    assert not any(map(is_image_file, litter[:3]))
    with pytest.raises(FacegroveError, match="Cannot read"):
        image_files(tmp_path / "absent")


@pytest.fixture
def deepest(tmp_path):
    """Made and removed a level at a time, because the standard library does both by recursion."""
    if os.name != "posix" or os.pathconf(tmp_path, "PC_PATH_MAX") < 4096:
        pytest.skip("needs long paths")
    folders = [tmp_path]
    for _ in range(1100):
        folders.append(folders[-1] / "d")
        folders[-1].mkdir()
    (folders[-1] / "face.png").touch()
    yield folders[-1] / "face.png"
    (folders[-1] / "face.png").unlink()
    for folder in reversed(folders[1:]):
        folder.rmdir()


def test_folders_may_lie_deeper_than_the_stack(tmp_path, deepest):
    assert image_files(tmp_path) == [deepest]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on a path's length")
def test_a_folder_past_the_longest_path_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(25):
        Path("d" * 200).mkdir()
        os.chdir("d" * 200)
    with pytest.raises(FacegroveError, match=r"Cannot read .* too long"):
        image_files(tmp_path)


@pytest.mark.parametrize(
    ("names", "messages"),
    [
        ([], []),
        (["a/Thumbs.db", "Desktop.ini", ".DS_Store"], []),
        (["a.psd", "Thumbs.db"], ["Passed over 1 file: 1 .psd."]),
        (["README", "a.CR2", "b/a.cr2"], ["Passed over 3 files: 2 .cr2, 1 with no suffix."]),
    ],
)
def test_files_passed_over_are_counted_by_suffix(caplog, names, messages):
    report_passed_over(map(Path, names))
    assert caplog.messages == messages


def test_the_count_of_many_suffixes_stays_short(caplog):
    report_passed_over(Path(f"scan.{number}") for number in range(2000))
    assert caplog.messages[0].endswith("1 .9, 1990 with other suffixes.")
