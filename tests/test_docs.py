"""Runs the manual's examples, on made-up files with the names that they use."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from datasets.trees import texture, write
from distributed import LocalCluster
from evaluation.made_up import SMALL, rated_set, run_command, write_ratings
from scenes import scene, write_picture, write_video

from facegrove.recipes import RECIPES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a server or a set that is not made up here. Their own tests cover them.
NOT_RUN = re.compile(r"serve|bu3dfe|fer2013|\.\./|\bCKPLUS\b")
SHOWN_ADDRESS = "tcp://127.0.0.1:8786"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    found = [re.match(r"(?:uv run )?facegrove ([^>#]+)", line) for line in lines if not NOT_RUN.search(line)]
    return [shlex.split(match[1]) for match in found if match]


@pytest.fixture
def workspace(tmp_path, monkeypatch, model_file):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(RECIPES, "paper", SMALL)
    monkeypatch.setitem(RECIPES, "default", RECIPES["default"].with_settings(cascade__cv=2, cascade__max_layers=1))
    shutil.copy(model_file, "lab.fgv")
    for name in "photo.jpg", "group.jpg", "a.jpg", "b.png", "holiday/1.jpg", "photos/1.jpg":
        write_picture(Path(name))
    write_video("talk.mp4", [scene((40, 20))] * 5)
    for session in "sub-01_task-films", "sub-02_task-films":
        write(Path(f"study/{session}_events.tsv"), "onset\tduration\ttrial_type\n0\t0.2\trest\n0.2\t0.3\tcomedy\n")
        shutil.copy("talk.mp4", f"study/{session}_video.mp4")
    write_ratings(rated_set(3, valence=lambda level: level, arousal=lambda level: level**2), Path())
    for person in range(6):
        for code, label, short in (1, "anger", "AN"), (5, "happy", "HA"):
            pixels, frame = texture(10 * person + code), f"S{person:03}/{code:03}/S{person:03}_{code:03}_00000011"
            write_picture(Path(f"faces/{label}/{person:03}_{code}.png"), pixels)
            write_picture(Path(f"jaffe/K{'ABCDEF'[person]}.{short}1.{code}.tiff"), texture(100 + 10 * person + code))
            write_picture(Path(f"ckplus/cohn-kanade-images/{frame}.png"), pixels)
            write(Path(f"ckplus/Emotion/{frame}_emotion.txt"), f"   {code:.7e}\n")


@pytest.fixture
def scheduler(page, workspace):
    """The address that stands for the manual's, on a page that needs a cluster."""
    if SHOWN_ADDRESS not in page.read_text(encoding="utf-8"):
        yield SHOWN_ADDRESS
        return
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        yield cluster.scheduler_address
        assert cluster.scheduler.n_tasks > 0


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_succeed(page, scheduler, capsys):
    for arguments in commands(page):
        status, out, err = run_command(capsys, *(word.replace(SHOWN_ADDRESS, scheduler) for word in arguments))
        assert status == 0 and out, (arguments, err)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(page, scheduler):
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block.replace(SHOWN_ADDRESS, scheduler), page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
