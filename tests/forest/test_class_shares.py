import numpy as np
import pandas as pd
import pytest

from facegrove import ForestClassifier, load_model, save_model

X = np.repeat([[0.0], [1.0]], 200, axis=0)
SHARES = pd.DataFrame(np.repeat([[0.6, 0.4, 0], [0.2, 0.1, 0.7]], 200, axis=0), columns=["sad", "happy", "calm"])


def test_shares_are_learned_under_their_columns_names(tmp_path):
    save_model(ForestClassifier(oob_score=True, random_state=0).fit(X, SHARES), tmp_path / "model.fgv")
    forest = load_model(tmp_path / "model.fgv")
    assert forest.classes_.tolist() == ["sad", "happy", "calm"] and forest.predict([[0], [1]]).tolist() == [
        "sad",
        "calm",
    ]
    np.testing.assert_allclose(forest.predict_proba(X), SHARES, atol=0.02)
    assert forest.oob_score_ == forest.score(X, SHARES.iloc[:, ::-1]) == forest.score(X, SHARES.to_numpy()) == 1


def test_a_class_that_is_never_the_largest_or_has_no_share_keeps_its_column():
    forest = ForestClassifier(random_state=0).fit(X, [[0, 0.33, 0.66]] * 400)
    assert forest.classes_.tolist() == [0, 1, 2]
    np.testing.assert_allclose(forest.predict_proba([[0]]), [[0, 1 / 3, 2 / 3]], atol=0.02)


@pytest.mark.parametrize(("class_weight", "factors"), [({"happy": 3}, [1, 3, 1]), ("balanced", 1 / SHARES.mean())])
def test_class_weights_scale_the_shares(class_weight, factors):
    forest = ForestClassifier(class_weight=class_weight, random_state=0).fit(X, SHARES)
    expected = SHARES.to_numpy() * np.asarray(factors)
    np.testing.assert_allclose(forest.predict_proba(X), expected / expected.sum(axis=1, keepdims=True), atol=0.02)
    weighted = (SHARES * factors).sum()
    np.testing.assert_allclose(forest.fit(0 * X, SHARES).predict_proba([[0]])[0], weighted / weighted.sum(), atol=0.02)


@pytest.mark.parametrize("row", [[1, 1], [0, 0], [0.5, 0.4], [1.5, -0.5], [np.nan, 1], ["a", "b"], [3, 7]])
def test_other_tables_are_refused(row):
    with pytest.raises(ValueError, match="must hold class shares"):
        ForestClassifier().fit(X, [[1, 0]] * 399 + [row])


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(ValueError, match="a different class"):
        ForestClassifier().fit(X, SHARES.set_axis(["a", "b", "a"], axis=1))
