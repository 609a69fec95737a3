import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from facegrove import CascadeForestClassifier, CascadeForestRegressor, DeepForestClassifier, MultiGrainedScanner

X = np.random.default_rng(0).normal(size=(300, 6))


@pytest.mark.parametrize("passes_on", ["learners", "trees"])
@pytest.mark.parametrize("Cascade", [CascadeForestClassifier, CascadeForestRegressor])
def test_a_last_layer_that_reads_no_feature_inherits_their_importances(Cascade, passes_on):
    cascade = Cascade(n_estimators=10, passes_on=passes_on, keep_input=False, predictor="random", max_layers=2)
    importances = cascade.set_params(random_state=0).fit(X, X[:, 4] > 0).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert importances[4] > 0.7


def test_a_logistic_learner_s_importances_ignore_units():
    cascade = CascadeForestClassifier(["logistic"], calibrated=True, random_state=0)
    assert cascade.fit(X * [1, 1, 1, 1, 1e4, 1], X[:, 4] > 0).feature_importances_[4] > 0.7


@pytest.mark.parametrize("join_images", [False, True])
@pytest.mark.parametrize("kind", ["random", "linear"])
def test_a_deep_forest_points_at_the_telling_pixel(kind, join_images):
    images = np.random.default_rng(0).integers(0, 100, (300, 6, 9, 2), np.uint8)
    y = np.arange(300) % 2
    images[:, 1, 7, 1] += (150 * y).astype(np.uint8)
    scanner = MultiGrainedScanner((3,), stride=3, kinds=(kind,), n_estimators=10)
    model = DeepForestClassifier(scanner, CascadeForestClassifier(n_estimators=10), join_images=join_images)
    importances = model.set_params(random_state=0).fit(images, y).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert np.unravel_index(importances.argmax(), importances.shape) == (1, 7, 1)


def test_a_learner_without_importances_is_named():
    cascade = CascadeForestClassifier([KNeighborsClassifier()], max_layers=1).fit(X, X[:, 4] > 0)
    with pytest.raises(AttributeError, match="KNeighborsClassifier has no"):
        _ = cascade.feature_importances_
