import csv
import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from evaluation.made_up import SMALL, made_up_set
from PIL import Image
from rich.console import Console

from facegrove.errors import FacegroveError
from facegrove.evaluation import evaluate
from facegrove.report import write_report
from facegrove.report.figures import FIGURES, draw_figures
from facegrove.report.terminal import evaluation_text

AWKWARD = ("<i>a&b", r"$\x$ [bold]", "=1+1")
COMMAND = "facegrove evaluate '<script>'"


@pytest.fixture(scope="module")
def result():
    dataset = made_up_set(
        classes=AWKWARD,
        subject=lambda subject, _: f"@<u>{subject}\x1b",
        label=lambda subject, index: AWKWARD[(index + (subject == 0)) % 3],
        name=lambda subject, index: f"=<u>{subject}_{index}\udcff{'long' * 30}.png",
    )
    return evaluate(replace(dataset, known_as="CK+"), recipe=SMALL, folds=3, repeats=2, crops=True, n_jobs=1)


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    return write_report(result, tmp_path_factory.mktemp("report"), command=COMMAND).parent


def test_the_page_is_self_contained_and_keeps_users_text_as_text(folder, result):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)"', page))
    assert page.count("data:image/svg+xml") == len(FIGURES)
    assert not re.search("<(i|u|script)>", page)
    for text in (*AWKWARD, COMMAND, f"{result.accuracy:.2%}", "93.22%", "Over 2 repeats"):
        assert text in html.unescape(page)


def test_each_mistaken_image_is_pictured_once(folder, result):
    mistaken = set(result.images[~result.correct])
    assert (folder / "report.html").read_bytes().count(b"data:image/jpeg") == len(mistaken) > 0


def test_figures_are_valid_and_keep_names_as_text(folder):
    for name in FIGURES:
        assert Image.open(folder / "figures" / f"{name}.png").convert("L").getextrema()[0] < 100
        texts = set(ElementTree.parse(folder / "figures" / f"{name}.svg").getroot().itertext())
        assert name != "confusion" or set(AWKWARD) <= texts


def test_the_files_give_the_same_accuracy(folder, result):
    with (folder / "predictions.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    results = json.loads((folder / "results.json").read_bytes())
    assert len(rows) == results["predictions"] == 36
    assert sum(row["label"] == row["predicted"] for row in rows) / 36 == results["accuracy"] == result.accuracy
    assert sum(row["label"] == row["hog_svm"] for row in rows) / 36 == results["baselines"]["hog_svm"]["accuracy"]
    assert len({(row["seed"], row["subject"], row["fold"]) for row in rows}) == 2 * 6
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())


def test_the_terminal_keeps_names_as_text(result):
    console = Console(width=80)
    with console.capture() as printed:
        console.print(*evaluation_text(result.summary))
    assert all(name in printed.get() for name in AWKWARD)


def test_overwriting_replaces_only_the_report(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "notes.txt").write_text("mine")
    dataset = made_up_set(subject=lambda *_: None, label=lambda subject, index: "abc"[(index + (subject == 0)) % 3])
    result = evaluate(dataset, recipe=SMALL, folds=2, baselines="none", crops=True)
    with pytest.raises(FacegroveError, match="overwrite=True"):
        write_report(result, tmp_path)
    page = write_report(result, tmp_path, overwrite=True, faces=False).read_text(encoding="utf-8")
    assert "not by subject" in page
    assert "taken for" in page
    assert "image/jpeg" not in page
    assert "Published" not in page
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert {path.stem for path in (tmp_path / "figures").iterdir()} == set(FIGURES) - {"subjects", "baselines"}


def test_a_folder_that_cannot_be_made_is_refused(result, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FacegroveError, match="Cannot write"):
        write_report(result, tmp_path / "file", overwrite=True)


def test_a_browser_shows_every_picture_and_nothing_spills_sideways(folder, tmp_path):
    browser = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    # Frames can be narrower than a headless window, and a script can measure them.
    page = html.escape((folder / "report.html").read_text(encoding="utf-8"))
    frames = "".join(f'<iframe width="{width}" srcdoc="{page}"></iframe>' for width in (340, 1280))
    script = """onload = () => document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(
        ({contentDocument: {documentElement: root, images}}) =>
            [root.scrollWidth - root.clientWidth, [...images].filter(image => image.naturalWidth).length]))"""
    (tmp_path / "frames.html").write_text(f"<meta charset=utf-8>{frames}<script>{script}</script>", encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    shown = subprocess.run(
        [browser, *flags, (tmp_path / "frames.html").as_uri()], capture_output=True, text=True, timeout=120, check=True
    )
    assert json.loads(re.search("<body>(.*)</body>", shown.stdout)[1]) == [[0, page.count("&lt;img ")]] * 2


def test_a_confusion_matrix_wider_than_the_terminal_keeps_its_numbers_whole(result):
    classes = [f"class {number}" for number in range(20)]
    scores = dict.fromkeys(classes, 0.5)
    wide = {"classes": classes, "confusion": [[1234] * 20] * 20, "recall": scores, "roc_auc": scores}
    console = Console(width=80)
    with console.capture() as printed:
        console.print(*evaluation_text(result.summary | wide), crop=False)
    assert printed.get().split().count("1234") == 400
    assert printed.get().count("class 19") == 2


def test_pictures_of_figures_tell_apart_names_in_any_script(result):
    def confusion(classes):
        faces = replace(result.plan.faces, dataset=replace(result.plan.faces.dataset, classes=classes))
        vars(faces)["labels"] = result.plan.faces.labels
        return draw_figures(replace(result, plan=replace(result.plan, faces=faces)))["confusion"]

    one, other = confusion(("笑", "怒", "a")), confusion(("怒", "笑", "a"))
    assert one["png"] != other["png"] and "笑" in one["svg"].decode()
