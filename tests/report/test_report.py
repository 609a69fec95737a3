import csv
import html
import io
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from evaluation.made_up import CLASSES, SMALL, made_up_set, write_set
from PIL import Image
from report.made_up_results import NAMES, made_up_result, numbered
from rich.cells import cell_len
from rich.console import Console

from facegrove.datasets import load_dataset
from facegrove.errors import FacegroveError
from facegrove.evaluation import evaluate
from facegrove.report import write_report
from facegrove.report.export import table_files
from facegrove.report.figures import FIGURES, draw_figures
from facegrove.report.tables import lowest_subjects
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
    return evaluate(
        replace(dataset, known_as="CK+"), recipe=SMALL, folds=3, repeats=2, by="subject", crops=True, n_jobs=1
    )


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
    text = printed(result.summary)
    assert all(name in text for name in AWKWARD)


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


def printed(summary):
    console = Console(width=80)
    with console.capture() as captured:
        console.print(*evaluation_text(summary), crop=False)
    return captured.get()


def test_a_confusion_matrix_wider_than_the_terminal_keeps_its_numbers_whole():
    text = printed(made_up_result(numbered(20)).summary | {"confusion": [[1234] * 20] * 20})
    assert text.split().count("1234") == 400
    assert text.count("20. class19") == 2 and max(map(len, text.splitlines())) <= 80


def test_long_names_leave_the_numbers_within_the_terminal():
    assert max(map(cell_len, printed(made_up_result(NAMES).summary).splitlines())) <= 80


@pytest.mark.parametrize("names", [("笑", "怒"), ("\U00013000", "\U00013001")], ids=["with a font", "with none"])
def test_pictures_of_figures_tell_apart_names_in_any_script(names):
    one, other = (draw_figures(made_up_result(("a", name), 2))["confusion"] for name in names)
    assert one.png != other.png and names[0] in one.svg.decode()


@pytest.mark.parametrize("classes", [NAMES, ("\U00013000" * 20, "a")], ids=["with fonts", "with none"])
def test_nothing_touches_the_edge_of_a_picture(classes):
    for name, figure in draw_figures(made_up_result(classes)).items():
        pixels = np.array(Image.open(io.BytesIO(figure.png)).convert("L"))
        assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255, name


def test_a_report_from_python_names_its_data_model_and_settings(tmp_path, model_file, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = load_dataset(write_set(made_up_set(seed=1), tmp_path / "my faces"))
    changed = replace(SMALL.with_settings(cascade__n_estimators=7), name="mine")
    for options, texts in [
        ({"recipe": changed, "folds": 2, "baselines": "none"}, ["my faces", "mine", "n_estimators=7", "Pixels("]),
        ({"model": model_file, "balance": 0.5}, ["my faces", model_file.name, "0.5", "n_estimators=10"]),
    ]:
        page = write_report(evaluate(dataset, crops=True, **options), "out", overwrite=True)
        header = html.unescape(re.search("<header>.*</header>", page.read_text(encoding="utf-8"), re.DOTALL)[0])
        results = json.loads(Path("out/results.json").read_bytes())
        recorded = json.dumps([results[key] for key in ("data", "model", "recipe", "settings")])
        assert all(text in header and text in recorded for text in texts)
        assert results["data"]["paths"] == ["my faces"]
    assert "Another set: the model's training images" in Path("out/figures/layers.svg").read_text(encoding="utf-8")


def test_the_paths_of_mistakes_open(tmp_path, model_file):
    wrong = made_up_set(2, seed=1, label=lambda _, index: CLASSES[index - 1])
    write_set(wrong, tmp_path / "set" / "frames")
    on_disk = wrong.with_samples(replace(each, source=tmp_path / "set/frames" / each.name) for each in wrong.samples)
    page = write_report(evaluate(on_disk, model=model_file, crops=True), tmp_path / "out").read_text(encoding="utf-8")
    paths = re.findall("<small>([^<]*)</small></figcaption>", page)
    assert len(paths) == 6 and all(Path(path).is_file() for path in paths)


def test_the_lowest_subjects_have_counts_and_the_rest_are_counted():
    right = {"low": 0} | {f"tied{number}": 2 for number in range(12)} | {"high": 3, "perfect": 4}
    shares = {subject: count / 4 for subject, count in right.items()}
    table, rest = lowest_subjects({"subject_accuracy": shares, "subject_predictions": dict.fromkeys(right, 4)})
    assert table.rows[:2] == [["low", "0", "4", "0.00%"], ["tied0", "2", "4", "50.00%"]]
    assert rest == "… and 4 more with a mistake, 3 of them also at 50.00%. Subjects with no mistake: 1 of 15."
    assert not lowest_subjects({"subject_accuracy": {"ann": 1.0}, "subject_predictions": {"ann": 3}})[0].rows


def test_a_bin_of_two_faces_is_not_joined_to_the_calibration_curve():
    result = made_up_result(numbered(2), 20)
    result.summary["calibration"] |= {"confidence": [0.6, 0.8, 0.9], "accuracy": [0.6, 0, 0.9], "counts": [18, 2, 20]}
    _, curve, few = FIGURES["calibration"](result).lines
    assert (curve.get_ydata().tolist(), few.get_ydata().tolist(), few.get_linestyle()) == ([0.6, 0.9], [0], "None")


def test_tables_are_exported_as_plain_numbers(folder, result):
    def rows(name):
        with (folder / "tables" / name).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    summary, [scores] = result.summary, rows("scores.csv")
    assert [float(scores[key]) for key in ("accuracy_low", "accuracy_high")] == list(summary["interval"])
    assert {row["class"]: float(row["f1"]) for row in rows("classes.csv")} == {
        name.replace("=", "'="): value for name, value in summary["f1"].items()
    }
    assert float(rows("baselines.csv")[0]["difference"]) == summary["baselines"]["hog_svm"]["difference"]
    assert [(row["column"], row["images"]) for row in rows("by.csv")] == [("subject", "3")] * 6
    assert "'=1+1" in rows("confusion.csv")[0]


def test_latex_keeps_users_text_as_text():
    classes = ("[1] 50% & $x_1^2$ #~", r"*\input{x} <a|b> --")
    lines = table_files(made_up_result(classes, 2).summary)["classes.tex"].splitlines()
    assert {line.split(" & 2 & ")[0] for line in lines[4:6]} == {
        r"{[}1] 50\% \& \$x\_1\textasciicircum{}2\$ \#\textasciitilde{}",
        r"{*}\textbackslash{}input\{x\} \textless{}a\textbar{}b\textgreater{} -{}-",
    }
