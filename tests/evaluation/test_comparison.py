import json
from dataclasses import replace

import numpy as np
import pytest
from evaluation.made_up import CLASSES, SMALL, made_up_set, with_copy
from scipy.stats import ttest_rel

from facegrove._utils.escaping import csv_text
from facegrove.cli.compare import compare as compare_command
from facegrove.datasets.prepared import prepare_dataset
from facegrove.errors import FacegroveError
from facegrove.evaluation import Evaluation, compare, evaluate
from facegrove.evaluation.plan import make_plan
from facegrove.evaluation.run_files import prediction_rows
from facegrove.evaluation.scoring import FoldScore
from facegrove.report import write_report


def run(dataset, is_wrong=lambda sample, seed: False, **options):
    """A result that errs just where it is told to."""
    plan, scores = make_plan(dataset, crops=True, n_jobs=1, **options), []
    for fold in plan.folds:
        wrong = [is_wrong(plan.faces.dataset.samples[image], fold.seed) for image in fold.test]
        scores.append(FoldScore(np.eye(3)[plan.faces.labels[fold.test] - wrong][None], [1.0]))
    return Evaluation(plan, "made up", scores)


def saved(result, folder):
    folder.mkdir()
    (folder / "results.json").write_text(json.dumps(result.summary))
    (folder / "predictions.csv").write_bytes(csv_text(prediction_rows(result)).encode())
    return folder


@pytest.fixture(scope="module")
def faces():
    return prepare_dataset(made_up_set(40), crops=True)


def fails_on(*numbers):
    return lambda sample, seed: int(sample.subject[1:]) in numbers


def test_the_interval_agrees_with_a_paired_t_test_on_subjects(faces):
    a, b = run(faces, fails_on(*range(14))), run(faces, fails_on(0, 1, 20, 21, 22, 23), seed=5)
    result = compare(a, b)
    by_subject = [list(each.summary["subject_accuracy"].values()) for each in (b, a)]
    assert result.difference == pytest.approx(b.accuracy - a.accuracy) == pytest.approx(0.2)
    assert result.interval == pytest.approx(tuple(ttest_rel(*by_subject).confidence_interval()), abs=0.03)
    assert [result.summary[key] for key in ("tested", "tested_subjects", "better", "worse")] == [120, 40, 36, 12]
    assert compare(b, a).interval == pytest.approx([-bound for bound in result.interval[::-1]])


def test_the_case_of_a_saved_header_does_not_count(faces, tmp_path):
    a, b = run(faces, fails_on(1, 2)), run(faces)
    file = saved(a, tmp_path / "a") / "predictions.csv"
    header, rows = file.read_bytes().split(b"\n", 1)
    file.write_bytes(header.upper() + b"\n" + rows)
    assert compare(file, b).summary["changed"] == compare(a, b).summary["changed"] != []


def test_faces_that_one_run_was_trained_on_are_left_out_of_both(faces, tmp_path):
    first_subject = np.arange(120) < 3
    a, b = run(faces, fails_on(0, 1)), run(faces.without_trained(first_subject))
    for summary in compare(a, b).summary, compare(a, saved(b, tmp_path / "b")).summary:
        assert (summary["tested"], summary["difference"]) == (117, pytest.approx(3 / 117))
        assert summary["left_out"] == [sample.name for sample in faces.dataset.samples[:3]]


def test_repeats_do_not_narrow_the_interval(faces):
    a = run(faces, fails_on(1, 2, 3, 4))
    once, often = (compare(a, run(faces, fails_on(4, 5), repeats=count)) for count in (1, 5))
    assert often.interval == pytest.approx(once.interval)
    assert often.summary["changed"] == once.summary["changed"]


def test_faces_that_were_tested_unequally_often_give_the_difference_of_the_accuracies():
    dataset = made_up_set()
    a, b = run(dataset, fails_on(0)), run(dataset, lambda sample, seed: seed % 2, protocol="paper", repeats=40)
    result = compare(a, b)
    assert result.difference == pytest.approx(b.accuracy - a.accuracy)
    assert any(0 < face["right_b"] < 1 for face in result.summary["changed"])


def test_moved_and_reordered_faces_are_the_same_and_the_run_with_subjects_gives_them():
    dataset = with_copy(made_up_set(), 0)
    moved = [replace(sample, name=f"new/{sample.name}", subject=None) for sample in dataset.samples[::-1]]
    summary = compare(run(dataset.with_samples(moved)), run(dataset, fails_on(0))).summary
    assert [summary[key] for key in ("tested", "resampled", "resampled_by", "worse")] == [19, 6, "subject", 4]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (made_up_set(seed=1), "only A tested 18 faces.*only B tested 18 faces.*same path, but other pixels"),
        (made_up_set(5), r"only A tested 3 faces \(anger/p5_0.png"),
        (with_copy(made_up_set(), 0), "only B tested 1 face"),
        (made_up_set(label=lambda subject, index: CLASSES[index - (subject == 2)]), "p2_..png is .* in A and .* in B"),
    ],
)
def test_runs_on_different_faces_are_refused(other, message):
    with pytest.raises(FacegroveError, match=message):
        compare(run(made_up_set()), run(other))


def test_reports_give_what_their_results_give(tmp_path, model_file):
    dataset = made_up_set(seed=1, label=lambda subject, index: CLASSES[index - (subject == 0)])
    a = evaluate(dataset, model=model_file, crops=True)
    b = evaluate(dataset, recipe=SMALL, folds=2, repeats=2, baselines="none", crops=True)
    assert compare(write_report(a, tmp_path / "a"), saved(b, tmp_path / "b")).summary == compare(a, b).summary


def test_the_command_prints_the_difference_and_the_changed_faces(faces, tmp_path, capsys):
    folders = saved(run(faces, fails_on(*range(12))), tmp_path / "a"), saved(run(faces), tmp_path / "b")
    compare_command(*folders)
    text = " ".join(capsys.readouterr().out.split())
    assert all(
        part in text for part in ("+30.00 points", "40 subjects", "anger/p0_0.png anger sad anger", "and 6 more")
    )
    compare_command(*folders, as_json=True)
    result = json.loads(capsys.readouterr().out)
    assert result["interval"][0] < result["difference"] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("results.json", lambda text: text[:50], "is damaged"),
        ("results.json", lambda text: '{"accuracy": 1}', "Run the evaluation again"),
        ("predictions.csv", lambda text: text[: text.rindex("\n", 0, -1)], "has 17 predictions, but its run made 18"),
        ("predictions.csv", lambda text: text[:-10], "line 19: the resampling_group is missing"),
        ("predictions.csv", lambda text: text.replace("digest", "x"), "no header row"),
    ],
)
def test_a_damaged_report_is_refused(tmp_path, name, damage, message):
    result = run(made_up_set())
    file = saved(result, tmp_path / "a") / name
    file.write_text(damage(file.read_text()))
    with pytest.raises(FacegroveError, match=message):
        compare(result, file.parent)
    with pytest.raises(FacegroveError, match="is not a report"):
        compare(result, tmp_path)
