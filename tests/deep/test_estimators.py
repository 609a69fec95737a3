"""The cascades and the deep forest as scikit-learn's users meet them."""

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from facegrove import CascadeForestClassifier, CascadeForestRegressor, DeepForestClassifier, MultiGrainedScanner

SMALL = {"n_estimators": 10, "max_layers": 2, "random_state": 0}
CLASSIFIER, REGRESSOR = CascadeForestClassifier(**SMALL), CascadeForestRegressor(**SMALL)
DEEP = DeepForestClassifier(MultiGrainedScanner(n_estimators=4), CLASSIFIER, random_state=0)
SCANNER = MultiGrainedScanner(n_estimators=4)

each = pytest.mark.parametrize("model", [CLASSIFIER, REGRESSOR, DEEP], ids=lambda model: type(model).__name__)
X = np.random.default_rng(0).normal(size=(200, 4))
y = (X[:, 2] > 0).astype(int)


def expected_failures(estimator):
    """scikit-learn's own forests declare the first. The scanner's follow from its purpose."""
    reason = "A bag draws a row of weight 2 once, not twice."
    failures = {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}
    if isinstance(estimator, MultiGrainedScanner):
        checks = "check_transformer_general", "check_transformer_data_not_an_array"
        failures |= dict.fromkeys(checks, "fit_transform gives held-out vectors, so it differs from transform.")
    return failures


@parametrize_with_checks([CLASSIFIER, REGRESSOR, DEEP, SCANNER], expected_failed_checks=expected_failures)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


def test_a_scanner_and_a_cascade_in_a_searched_pipeline():
    pipeline = make_pipeline(MultiGrainedScanner((1,), pool_size=1, n_estimators=10, random_state=0), CLASSIFIER)
    search = GridSearchCV(pipeline, {"multigrainedscanner__stride": [3, 2]}, cv=2).fit(X, y)
    assert search.best_params_ == {"multigrainedscanner__stride": 2}
    assert search.best_score_ > 0.85


@pytest.mark.parametrize("model", [CLASSIFIER, DEEP])
def test_scored_by_roc_auc_with_string_labels(model):
    assert cross_val_score(model, X, np.array(["no", "yes"])[y], scoring="roc_auc", cv=2).min() > 0.97


@each
def test_groups_are_routed_as_metadata(model):
    rng = np.random.default_rng(1)
    twins, noise = np.repeat(rng.normal(size=(600, 4)), 4, axis=0), np.repeat(rng.integers(0, 2, 600), 4)
    with sklearn.config_context(enable_metadata_routing=True):
        routed, params = clone(model).set_fit_request(groups=True), {"groups": np.arange(2400) // 4}
        fitted = cross_validate(routed, twins, noise, cv=GroupKFold(2), params=params, return_estimator=True)
    bar = 0.7 if is_classifier(model) else 0.3
    assert all(copy.layer_scores_[0] < bar for copy in fitted["estimator"])
    assert clone(model).fit(twins, noise).layer_scores_[0] > bar


@each
def test_data_frames_with_integers_and_gaps_and_joblib(model, tmp_path):
    frame = pd.DataFrame({"count": np.arange(200) % 7, "gappy": pd.array(np.where(y, None, 3), "Int64")})
    joblib.dump(clone(model).fit(frame, pd.Series(y)), tmp_path / "model")
    loaded = joblib.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict(frame).round(), y)
    with pytest.raises(ValueError, match="feature names"):
        loaded.predict(frame[["gappy", "count"]])


@each
@pytest.mark.parametrize("labels", [[0, 0, 0, 1, 1], [0, 0, 0, 0, 1], [7] * 5])
def test_five_rows(model, labels):
    rows = np.repeat(np.array(labels)[:, None], 4, axis=1)
    predicted = clone(model).fit(rows, labels).predict(rows)
    assert predicted[0] == pytest.approx(labels[0], abs=0.3 * np.ptp(labels))
    assert min(labels) <= predicted.min() <= predicted.max() <= max(labels)


@each
def test_a_second_fit_forgets_the_first(model):
    again = clone(model).fit(pd.DataFrame(X[:50, :2], columns=["a", "b"]), np.arange(50) % 3).fit(X, y)
    np.testing.assert_array_equal(again.predict(X), clone(model).fit(X, y).predict(X))


@each
def test_one_group_is_refused(model):
    with pytest.raises(ValueError, match="two groups"):
        clone(model).fit(X, y, groups=np.zeros(200))
