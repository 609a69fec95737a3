import json
from dataclasses import replace

import numpy as np
import pytest
from evaluation.made_up import SMALL, made_up_set
from sklearn import metrics as reference
from sklearn.preprocessing import StandardScaler

from facegrove._utils import processes
from facegrove.datasets.prepared import prepare_dataset
from facegrove.errors import FacegroveError
from facegrove.evaluation import evaluate, study
from facegrove.evaluation import run as running
from facegrove.evaluation.baselines import BASELINES, hog_features
from facegrove.recipes import Recipe


def run(dataset, **options):
    return evaluate(dataset, **{"recipe": SMALL, "crops": True, "n_jobs": 1, "baselines": "none"} | options)


def spy_on_fit(monkeypatch, estimator, method="fit"):
    calls, fit = [], getattr(estimator, method)

    def recording_fit(self, X, *args, **kwargs):
        calls.append((self, X, args))
        return fit(self, X, *args, **kwargs)

    monkeypatch.setattr(estimator, method, recording_fit)
    return calls


@pytest.fixture(scope="module")
def faces():
    return prepare_dataset(made_up_set(10), crops=True)


@pytest.fixture(scope="module")
def mislabelled():
    """A result with mistakes in it: two subjects have their labels rotated."""
    dataset = made_up_set(10, label=lambda subject, index: ("anger", "happy", "sad")[(index + (subject < 2)) % 3])
    return run(dataset, folds=3, repeats=3, baselines="default")


def test_every_method_learns_an_easy_set(faces):
    summary = run(faces, folds=2, baselines="all").summary
    assert (summary["n"], summary["subjects"], summary["by_subject"]) == (30, 10, True)
    assert list(summary["baselines"]) == list(BASELINES)
    assert summary["accuracy"] > 0.9
    assert all(baseline["accuracy"] > 0.5 for baseline in summary["baselines"].values())


def test_nothing_fitted_sees_a_test_image(faces, monkeypatch):
    forests, scalers = spy_on_fit(monkeypatch, Recipe, "train"), spy_on_fit(monkeypatch, StandardScaler)
    plan = run(faces, folds=3, baselines="default").plan
    features, hog = SMALL.features(faces.crops, faces.landmarks, 1), hog_features(faces.crops)
    for fold, (_, images, (_, _, groups, *_)), (_, scaled, _) in zip(plan.folds, forests, scalers, strict=True):
        assert np.array_equal(*images.values(), features[SMALL.sources[0]][fold.train])
        assert np.array_equal(groups, plan.groups[fold.train])
        assert np.array_equal(scaled, hog[fold.train])


def test_the_summary_agrees_with_scikit_learn(mislabelled):
    truth, predicted, summary = mislabelled.truth, mislabelled.predicted, mislabelled.summary
    assert summary["accuracy"] == pytest.approx(reference.accuracy_score(truth, predicted))
    assert summary["accuracy"] < 0.9
    assert summary["balanced_accuracy"] == pytest.approx(reference.balanced_accuracy_score(truth, predicted))
    assert summary["macro_f1"] == pytest.approx(reference.f1_score(truth, predicted, average="macro"))
    by_class = reference.precision_recall_fscore_support(truth, predicted, average=None)
    assert np.allclose([list(summary[key].values()) for key in ("precision", "recall", "f1")], by_class[:3])
    assert summary["confusion"] == reference.confusion_matrix(truth, predicted).tolist()
    assert summary["layers"]["accuracy"][-1] == summary["rank_accuracy"][0] == pytest.approx(summary["accuracy"])
    assert sorted(summary["subject_accuracy"], key=summary["subject_accuracy"].get)[:2] in (["p0", "p1"], ["p1", "p0"])


def test_repeats_give_their_spread(mislabelled):
    each = mislabelled.correct.reshape(3, 30).mean(axis=1)
    repeats = mislabelled.summary["repeats"]
    assert repeats["accuracies"] == pytest.approx(each)
    assert [repeats[key] for key in ("mean", "std", "min", "max")] == pytest.approx(
        [mislabelled.accuracy, each.std(ddof=1), each.min(), each.max()]
    )


def test_a_difference_is_paired(mislabelled):
    summary = mislabelled.summary
    baseline = summary["baselines"]["logistic"]
    low, high = baseline["difference_interval"]
    assert baseline["difference"] == pytest.approx(baseline["accuracy"] - summary["accuracy"])
    assert low <= baseline["difference"] <= high
    # Both methods fail on the same two subjects, which widens each interval but not that of the difference.
    assert high - low < np.ptp(summary["interval"]) / 2


def test_a_class_missing_from_training_does_not_shift_the_columns():
    dataset = made_up_set(8, split=lambda subject, _: "test" if subject < 2 else "train")
    result = run(dataset.with_samples(s for s in dataset.samples if s.label != "anger" or s.split == "test"))
    assert not result.probabilities[:, 0].any()
    assert result.summary["recall"] == {"anger": 0, "happy": 1, "sad": 1}


def test_an_untested_class_leaves_valid_json():
    result = run(
        made_up_set(split=lambda subject, label: "test" if subject == 0 and label == 0 else "train"), protocol="given"
    )
    summary = json.loads(json.dumps(result.summary, allow_nan=False))
    assert (summary["recall"]["sad"], summary["roc_auc"]["anger"], summary["interval"]) == (None, None, None)


def test_a_seed_gives_the_same_result_at_any_thread_count(faces):
    first, again, other = (run(faces, folds=2, seed=seed, n_jobs=jobs) for seed, jobs in ((3, 1), (3, 2), (4, 1)))
    assert first.probabilities == pytest.approx(again.probabilities)
    assert not np.array_equal(first.probabilities, other.probabilities)


@pytest.mark.parametrize(("known_as", "accuracies"), [("BU-3DFE", [0.5798, 0.6553, 0.7522]), ("JAFFE", []), (None, [])])
def test_published_figures_come_only_with_their_set(known_as, accuracies):
    published = run(replace(made_up_set(), known_as=known_as), protocol="paper").summary["published"]
    assert [figure["accuracy"] for figure in published] == accuracies


def test_the_study_varies_only_the_learners(faces, monkeypatch):
    fits = spy_on_fit(monkeypatch, Recipe, "train")
    results = study(faces, learners=(1, 3), recipe=SMALL, repeats=2, n_jobs=1)
    assert [len(recipe.model.cascade.learners) for recipe, _, _ in fits] == [1, 1, 3, 3]
    assert np.array_equal(results[1].images, results[3].images)


def test_unknown_baselines_are_refused(faces):
    with pytest.raises(FacegroveError, match="default, all, none"):
        run(faces, baselines="some")


def test_folds_in_several_processes_give_the_same_result(faces, monkeypatch):
    alone, calls = run(faces, folds=4, baselines="default"), []

    def in_a_worker(function, jobs, count):
        calls.append(count)
        worker = processes._Worker("facegrove")
        worker.ask("learn", function)
        scores = [score for job in jobs for score in worker.ask("run", job)]
        worker.stop()
        return scores

    monkeypatch.setattr(running, "_FACES_THAT_REPAY_A_PROCESS", 0)
    monkeypatch.setattr(running, "process_map", in_a_worker)
    shared = run(faces, folds=4, baselines="default", n_jobs=2)
    assert calls == [2]
    assert np.array_equal(alone.probabilities, shared.probabilities)
    assert alone.summary["baselines"] == shared.summary["baselines"]


@pytest.mark.parametrize(
    ("n_faces", "n_folds", "n_jobs", "count"),
    [(300, 10, 2, 2), (300, 10, 1, 1), (30, 10, 2, 1), (1000, 3, 4, 1), (2000, 10, 64, 4), (30_000, 10, 64, 1)],
)
def test_only_small_sets_with_enough_folds_run_side_by_side(n_faces, n_folds, n_jobs, count):
    assert running._process_count(n_faces, n_folds, n_jobs) == count
