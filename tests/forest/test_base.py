"""Both forests as scikit-learn's users meet them."""

import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from facegrove import ForestClassifier, ForestRegressor, load_model, save_model

both = pytest.mark.parametrize("Forest", [ForestClassifier, ForestRegressor])
X = np.random.default_rng(0).normal(size=(200, 4))
y = (X[:, 2] > 0).astype(int)


def expected_failures(forest):
    """scikit-learn's own forests declare the same one."""
    reason = "A bag draws a row of weight 2 once, but its two copies apart."
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}


@parametrize_with_checks([ForestClassifier(10), ForestRegressor(10)], expected_failed_checks=expected_failures)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


@both
def test_in_a_searched_pipeline(Forest):
    pipeline = make_pipeline(StandardScaler(), Forest(10, random_state=0))
    name = f"{Forest.__name__.lower()}__max_depth"
    search = GridSearchCV(pipeline, {name: [1, 9]}, cv=3).fit(X[:, 1:3], y ^ (X[:, 1] > 0))
    assert search.best_params_ == {name: 9}
    assert search.best_score_ > 0.7


def test_scored_by_roc_auc_with_string_labels():
    scores = cross_val_score(ForestClassifier(20, random_state=0), X, np.array(["no", "yes"])[y], scoring="roc_auc")
    assert scores.min() > 0.98


@both
def test_groups_are_routed_as_metadata(Forest):
    twins, noise = np.repeat(X, 4, axis=0), np.repeat(np.random.default_rng(1).integers(0, 2, 200), 4)
    with sklearn.config_context(enable_metadata_routing=True):
        forest = Forest(30, oob_score=True, random_state=0).set_fit_request(groups=True)
        params = {"groups": np.arange(800) // 4}
        fitted = cross_validate(forest, twins, noise, cv=GroupKFold(2), params=params, return_estimator=True)
    assert all(copy.oob_score_ < 0.65 for copy in fitted["estimator"])


@both
def test_data_frames_with_integers_and_gaps(Forest):
    frame = pd.DataFrame({"count": np.arange(200) % 7, "gappy": pd.array(np.where(y, None, 3), "Int64")})
    forest = Forest(10, max_features=None, random_state=0).fit(frame, pd.Series(y))
    np.testing.assert_array_equal(forest.predict(frame), y)
    with pytest.raises(ValueError, match="feature names"):
        forest.predict(frame[["gappy", "count"]])
    with pytest.warns(UserWarning, match="feature names"):
        forest.predict(X[:, :2])


@both
def test_infinities_are_predicted_as_the_extremes(Forest):
    forest, signs = Forest(10, random_state=0).fit(X, y), np.sign(X)
    np.testing.assert_array_equal(forest.predict(signs * np.inf), forest.predict(signs * 100))
    np.testing.assert_array_equal(forest.predict((signs * np.inf).tolist()), forest.predict(signs * 100))


@both
@pytest.mark.parametrize("targets", [[0, 0, 1, 1, 1], [0, 0, 0, 0, 1], [7] * 5])
def test_five_rows(Forest, targets):
    forest = Forest(5, kind="extra", random_state=0).fit(X[:5], targets)
    np.testing.assert_array_equal(forest.predict(X[:5]), targets)
    assert forest.feature_importances_.sum() == pytest.approx(len(set(targets)) - 1)
    assert np.isfinite(Forest(oob_score=True, random_state=0).fit(X[:5], targets).oob_score_)


@both
def test_a_second_fit_forgets_the_first(Forest):
    forest = Forest(10, oob_score=True, random_state=0).fit(pd.DataFrame(X, columns=list("abcd")), y + 5)
    forest.set_params(oob_score=False).fit(X[:, 1:], y)
    fresh = clone(forest).fit(X[:, 1:], y)
    assert vars(forest).keys() == vars(fresh).keys()
    np.testing.assert_array_equal(forest.predict(X[:, :3]), fresh.predict(X[:, :3]))


@both
def test_saved_forests_predict_exactly_as_they_did(Forest, tmp_path):
    forest = Forest(10, min_samples_leaf=3, oob_score=True, random_state=0).fit(X, 10**9 + (X[:, 0] * 2).astype(int))
    save_model(forest, tmp_path / "forest.fgv")
    joblib.dump(forest, tmp_path / "forest.joblib")
    copies = [joblib.load(tmp_path / "forest.joblib", mmap_mode=mode) for mode in (None, "r")]
    for copy in [*copies, load_model(tmp_path / "forest.fgv")]:
        np.testing.assert_array_equal(copy.tree_outputs(X), forest.tree_outputs(X))
        np.testing.assert_array_equal(copy.feature_importances_, forest.feature_importances_)


@pytest.mark.parametrize(
    ("Forest", "Peer"), [(ForestClassifier, RandomForestClassifier), (ForestRegressor, RandomForestRegressor)]
)
def test_importances_are_near_scikit_learn_s(Forest, Peer):
    levels = np.rint(X[:, 0] + X[:, 3] / 2)
    ours, theirs = (Kind(100, max_features=2, random_state=0).fit(X, levels) for Kind in (Forest, Peer))
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.04)


@both
@pytest.mark.parametrize("n_features", [10, 1100])
def test_a_seed_gives_one_model_at_any_thread_count(Forest, n_features):
    rng = np.random.default_rng(0)
    wide, noise = rng.normal(size=(300, n_features)), rng.integers(0, 9, 300)
    one, three = (Forest(7, n_jobs=n_jobs, random_state=0).fit(wide, noise) for n_jobs in (1, 3))
    np.testing.assert_equal(one._predictor.to_stored(), three._predictor.to_stored())


def test_importing_loads_no_face_or_plotting_library():
    script = "import sys; from facegrove import ForestClassifier, ForestRegressor; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "facegrove.forest" in loaded
    assert not {"cv2", "ai_edge_litert", "matplotlib"} & set(loaded)
