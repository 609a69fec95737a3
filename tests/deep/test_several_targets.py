import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import r2_score

from facegrove import CascadeForestRegressor, ForestRegressor, load_model, save_model

X = np.random.default_rng(0).normal(size=(600, 4))
Y = np.c_[1e6 * X[:, 0], 1e-6 * X[:, 1] + 5]
FOREST, CASCADE = (
    ForestRegressor(20, oob_score=True, random_state=0),
    CascadeForestRegressor(n_estimators=20, random_state=0),
)


@pytest.mark.parametrize("model", [FOREST, CASCADE])
def test_targets_of_any_scale_are_learned_alike_and_saved(model, tmp_path):
    model = clone(model).fit(X[:400], pd.DataFrame(Y[:400]), sample_weight=np.arange(400) % 3)
    assert r2_score(Y[400:], model.predict(X[400:]), multioutput="raw_values").min() > 0.95
    np.testing.assert_allclose(model.feature_importances_, [0.5, 0.5, 0, 0], atol=0.03)
    save_model(model, tmp_path / "model.fgv")
    np.testing.assert_array_equal(load_model(tmp_path / "model.fgv").predict(X[:1]), model.predict(X[:1]))
    assert model.fit(X, Y[:, 0]).predict(X).shape == (600,)


def test_a_forest_gives_every_target_out_of_bag_and_by_tree():
    forest = clone(FOREST).fit(sparse.csr_array(X), Y)
    assert forest.oob_score_ == r2_score(Y, forest.oob_prediction_) > 0.95
    np.testing.assert_allclose(forest.tree_outputs(X).mean(axis=1), forest.predict(X), rtol=1e-5, atol=1)


def test_each_target_has_its_own_depth():
    cascade = clone(CASCADE).set_params(turns=[[0], [1]], tol=0.1).fit(X[:400], Y[:400], X_val=X[400:], y_val=Y[400:])
    first, last = cascade.staged_predict(X)
    assert (cascade.n_layers_, [*map(len, cascade.layers_)], [*map(len, cascade.layer_scores_)]) == (2, [1, 2], [3, 4])
    np.testing.assert_array_equal(first[:, 0], last[:, 0])
    np.testing.assert_array_equal(last, cascade.predict(X))
    with pytest.raises(ValueError, match="y_val has 1 columns, but y has 2"):
        cascade.fit(X, Y, X_val=X, y_val=Y[:, 0])
