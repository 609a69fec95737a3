import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from evaluation.made_up import made_up_set, rated_set, run_command, write_ratings
from scipy.stats import pearsonr
from sklearn.linear_model import Ridge

from facegrove import Recognizer
from facegrove.deep.regression import joint_ridge
from facegrove.errors import FacegroveError
from facegrove.evaluation import compare, evaluate
from facegrove.evaluation.agreement import agreement
from facegrove.report import write_report

TWO = {"level": lambda level: level, "=<b>far": lambda level: 1e9 - 3 * level}


@pytest.fixture(scope="module")
def result():
    return evaluate(rated_set(**TWO), folds=3, repeats=2, by="side", crops=True)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-12, 0), (1, 1e9)])
def test_the_scores_match_scipy_and_lins_formula(scale, offset):
    rng = np.random.default_rng(0)
    x = rng.exponential(size=200)
    y = 0.5 * x + rng.normal(0.2, 0.5, 200)
    scores = agreement(scale * x + offset, scale * y + offset, np.arange(200), seed=0)
    ccc = 2 * np.cov(x, y, bias=True)[0, 1] / (x.var() + y.var() + (x.mean() - y.mean()) ** 2)
    expected = pearsonr(x, y).statistic, ccc, np.abs(x - y).mean()
    assert (scores["r"], scores["ccc"], scores["mae"] / scale) == pytest.approx(expected)
    assert scores["r_interval"] == pytest.approx(pearsonr(x, y).confidence_interval(), abs=0.06)


def test_repeating_a_subjects_faces_does_not_narrow_an_interval():
    (x, y), groups = np.random.default_rng(0).random((2, 30)), np.arange(30)
    once, often = agreement(x, y, groups, 0), agreement(*(np.tile(each, 9) for each in (x, y, groups)), 0)
    assert often["ccc_interval"] == pytest.approx(once["ccc_interval"])


def test_undefined_scores_are_none():
    varied, constant, groups = np.arange(6.0), np.full(6, 0.1), np.arange(6)
    assert agreement(constant, varied, groups, 0)["r"] is None
    scores = agreement(varied, constant, groups * 0, 0)
    assert (scores["r"], scores["ccc"], scores["mae_interval"]) == (None, pytest.approx(0), None)


def test_the_baseline_is_ridge_with_a_penalty_for_each_target(monkeypatch):
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, 300, 40)).astype(np.float32)
    values = np.c_[X[:, 0], rng.normal(size=300)]
    monkeypatch.setattr(joint_ridge, "_PENALTIES", (0.1, 100))
    predicted = joint_ridge.tuned_ridge_predictions([X], values, np.arange(300), [new], 0, 1)
    for column, y, penalty in zip(predicted.T, values.T, (0.1, 100), strict=True):
        peer = Ridge(penalty * X.var(axis=0).sum()).fit(X, y).predict(new)
        assert column == pytest.approx(peer.clip(y.min(), y.max()), abs=1e-3)


def test_each_target_is_scored_by_subject_beside_ridge(result):
    summary = result.summary
    assert summary["by_subject"] and (summary["tested"], summary["predictions"]) == (30, 60)
    for place, scores in enumerate(summary["targets"].values()):
        assert 0.8 < scores["r"] == pytest.approx(pearsonr(result.truth[:, place], result.predicted[:, place])[0])
    ridge = summary["baselines"]["ridge"]
    gap = ridge["targets"]["level"]["r"] - summary["targets"]["level"]["r"]
    assert ridge["difference"]["level"]["r"] == pytest.approx(gap)
    assert [part["tested"] for part in summary["by"]["side"].values()] == [15, 15]


def test_values_that_only_tell_who_is_shown_cannot_be_predicted():
    dataset, values = rated_set(12), np.random.default_rng(1).normal(size=12)
    noise = dataset.with_samples(replace(each, values=(values[int(each.subject[1:])],)) for each in dataset.samples)
    assert evaluate(noise, folds=4, crops=True, baselines="none").summary["targets"]["level"]["r"] < 0.3


def test_a_target_that_one_subject_alone_shows_is_still_scored():
    dataset = rated_set(4)
    rare = dataset.with_samples(
        each if each.subject == "p0" else replace(each, values=(0,)) for each in dataset.samples
    )
    result = evaluate(rare, protocol="loso", crops=True)
    assert not result.predicted[:5].any() and json.dumps(result.summary, allow_nan=False)


def test_the_report_holds_the_predictions_and_can_be_compared(result, tmp_path):
    page = write_report(result, tmp_path / "a").read_text(encoding="utf-8")
    assert page.count('class="figure"') == 2 and "<b>far" not in page
    rows = list(csv.DictReader((tmp_path / "a/predictions.csv").read_text(encoding="utf-8").splitlines()))
    assert [float(row["predicted_=<b>far"]) for row in rows] == result.predicted[:, 1].tolist()
    assert (tmp_path / "a/tables/scores.csv").read_text(encoding="utf-8").startswith("target,r,r_low,r_high,ccc")
    other = evaluate(rated_set(**TWO), folds=2, crops=True, baselines="none")
    gaps = compare(tmp_path / "a", other).summary["targets"]
    for name in TWO:
        assert gaps[name]["mae"] == pytest.approx(
            other.summary["targets"][name]["mae"] - result.summary["targets"][name]["mae"]
        )
    single = evaluate(rated_set(), protocol="paper", crops=True)
    write_report(single, tmp_path / "a", overwrite=True)
    assert sorted(file.name for file in (tmp_path / "a/figures").iterdir()) == ["scatter_1.png", "scatter_1.svg"]
    with pytest.raises(FacegroveError, match="same things"):
        compare(single, other)


def test_the_commands_train_score_and_compare(capsys, tmp_path, model_file):
    table, other = (write_ratings(rated_set(4, seed), tmp_path / f"set{seed}") for seed in (0, 1))
    model, options = tmp_path / "level.fgv", ("--target", "level", "--crops")
    assert run_command(capsys, "train", table, *options, "-o", model)[0] == 0
    scores = []
    for name, arguments in ("a", [other, "--model", model]), ("b", [table, "--test", other]):
        status, out, _ = run_command(capsys, "evaluate", *arguments, *options, "--json", "--out", tmp_path / name)
        scores.append(json.loads(out)["targets"]["level"]["r"])
    assert 0.8 < scores[0] == pytest.approx(scores[1], abs=0.03)
    status, out, _ = run_command(capsys, "compare", tmp_path / "a", tmp_path / "b")
    assert status == 0 and "B minus A" in out
    for arguments, message in [
        ([table, "--model", model], "trained on 20 of these 20"),
        ([table, "--model", model_file], "no target 'level'"),
        ([other, "--model", model, "--balance", 1], "needs classes"),
        ([table, "--recipe", "paper"], "learns only classes"),
    ]:
        status, _, err = run_command(capsys, "evaluate", *arguments, *options)
        assert status == 2 and message in " ".join(err.split())
    with pytest.raises(FacegroveError, match="gives numbers"):
        evaluate(made_up_set(), model=model)


def test_a_model_that_started_from_another_can_be_scored(model_file):
    model = Recognizer(start_from=model_file).fit(made_up_set(4, seed=2))
    assert evaluate(made_up_set(3, seed=3), model=model).accuracy == 1


def test_folds_trained_on_votes_are_calibrated_against_votes():
    shares = {"anger": {"anger": 0.6, "happy": 0.4}, "happy": {"anger": 0.4, "happy": 0.6}}
    voted = made_up_set(10, tuple(shares), shares=lambda _, label: list(shares.values())[label])
    summary = evaluate(voted, folds=2, baselines="none", crops=True).summary
    assert summary["calibration"]["against"] == "votes"
    assert summary["calibration"]["error"] < 0.12 and summary["accuracy"] > 0.9
