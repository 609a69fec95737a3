"""Tables whose columns are not plain floats."""

import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier

from facegrove import (
    CascadeForestClassifier,
    CascadeForestRegressor,
    ForestClassifier,
    ForestRegressor,
    load_model,
    save_model,
)

SMALL = {"n_estimators": 20, "random_state": 0}
FOREST = ForestRegressor(**SMALL)
MODELS = [ForestClassifier(**SMALL), FOREST, CascadeForestClassifier(**SMALL), CascadeForestRegressor(**SMALL)]
each = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "colour": pd.Categorical(rng.choice(["red", "green", "blue", None], 600)),
        "town": rng.choice(["Åre", "東京", "nan", ""], 600),
        "site": pd.Categorical(rng.choice([3, 20, 100], 600)),
        "smokes": pd.array(rng.choice([True, False, None], 600), "boolean"),
        "count": pd.array(rng.choice([1, 2, 3, None], 600), "Int64"),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 90, 600), "D"),
        "size": rng.normal(size=600),
    }
)
y = ((FRAME.colour == "green") | (FRAME.town == "東京")).to_numpy(int)
noise = rng.normal(size=600)


def outputs(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


@each
def test_a_mixed_frame_is_learned_and_saved(model, tmp_path):
    model = clone(model).fit(FRAME[:400], y[:400])
    assert model.score(FRAME[400:], y[400:]) > 0.95
    assert model.feature_importances_.shape == (7,) and model.feature_importances_[:2].sum() > 0.7
    save_model(model, tmp_path / "model.fgv")
    np.testing.assert_array_equal(outputs(load_model(tmp_path / "model.fgv"), FRAME), outputs(model, FRAME))


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.astype(object),
        lambda frame: frame.astype("category"),
        lambda frame: frame.astype(object).where(frame.notna(), None),
        lambda frame: frame.astype(object).where(frame.notna(), pd.NA),
        lambda frame: frame.astype({"colour": "string", "site": float, "smokes": "Float64", "count": "Float32"}),
        lambda frame: frame.astype({"site": str, "day": "datetime64[s]"}),
        lambda frame: frame.assign(colour=frame.colour.cat.set_categories(["red", "x", "green", "blue"], ordered=True)),
        lambda frame: frame.assign(day=frame.day.dt.date, size=frame["size"].map(Decimal)),
        lambda frame: frame.assign(day=frame.day.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
        lambda frame: frame.assign(day=frame.day.dt.to_period("D")).set_axis([0] * 600),
        lambda frame: frame.to_numpy(),
        lambda frame: frame.to_numpy().tolist(),
    ],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_the_same_values_give_the_same_predictions(change):
    forest = clone(FOREST).fit(FRAME, noise)
    np.testing.assert_array_equal(forest.predict(change(FRAME)), forest.predict(FRAME))


def test_a_row_alone_gets_what_it_gets_among_others():
    forest = clone(FOREST).fit(FRAME, noise)
    alone = [forest.predict(pd.DataFrame([row]))[0] for row in FRAME[:20].to_dict("records")]
    np.testing.assert_allclose(alone, forest.predict(FRAME[:20]), atol=1e-6)


@each
def test_an_unseen_category_is_missing(model):
    model = clone(model).fit(FRAME, y)
    unseen = outputs(model, FRAME.assign(colour="pink", site=21))
    for missing in (None, np.nan, pd.NA):
        np.testing.assert_array_equal(outputs(model, FRAME.assign(colour=missing, site=missing)), unseen)


def test_codes_that_were_text_may_come_as_numbers():
    forest = clone(FOREST).fit(pd.DataFrame({"code": ["01", "2", "x"] * 30}), [1, 2, 3] * 30)
    np.testing.assert_allclose(forest.predict(pd.DataFrame({"code": [2.0, 1.0]})), [2, 1])


def test_ordered_levels_keep_their_order():
    sizes = pd.DataFrame({"size": pd.Categorical(list("SMLX") * 30, list("SMLX"), ordered=True)})
    assert ForestClassifier(5, max_depth=1).fit(sizes, [0, 0, 1, 1] * 30).score(sizes, [0, 0, 1, 1] * 30) == 1


@each
@pytest.mark.parametrize(("name", "kind"), [("size", "numbers"), ("day", "dates")])
def test_a_column_that_turns_into_text_is_named(model, name, kind):
    frame = FRAME[["count", name]]
    with pytest.raises(ValueError, match=f"'{name}' held {kind} in training, but now holds text"):
        clone(model).fit(frame, y).predict(frame.astype({name: str}))


def test_measurements_as_text_are_warned_of():
    with pytest.warns(UserWarning, match=r"'size' holds numbers as text, beside '\?'"):
        clone(FOREST).fit(pd.DataFrame({"size": ["?", *map(str, noise[1:])]}), y)


def test_names_flatter_no_score():
    names, labels = pd.DataFrame({"name": [f"n{i}" for i in rng.integers(0, 400, 600)]}), noise > 0
    assert ForestClassifier(oob_score=True, random_state=0).fit(names, labels).oob_score_ < 0.58
    assert CascadeForestClassifier(**SMALL).fit(names, labels).layer_scores_.max() < 0.62


steps = rng.integers(0, 50, 600)


@pytest.mark.parametrize(
    "X",
    [
        2**62 + steps[:, None],
        (2**63 + steps[:, None].astype(np.uint64)),
        1.7e9 + steps[:, None] / 10,
        50 + steps[:, None] * 1e-8,
        np.where(steps < 20, 0, 1_700_000_000 + steps)[:, None],
        pd.DataFrame({"id": pd.array([None if step < 5 else 2**60 + int(step) for step in steps], "Int64")}),
        pd.DataFrame({"time": pd.Timestamp("2024-05-01", tz="CET") + pd.to_timedelta(steps, "ms")}),
        pd.DataFrame({"wait": pd.to_timedelta(10**9 + steps, "s").where(steps > 5)}),
    ],
)
def test_differences_that_float32_loses_are_learned(X, tmp_path):
    save_model(ForestClassifier(**SMALL).fit(X[:400], steps[:400] > 30), tmp_path / "model.fgv")
    assert load_model(tmp_path / "model.fgv").score(X[400:], steps[400:] > 30) == 1


def test_a_new_time_goes_with_the_nearest():
    forest = clone(FOREST).fit(2**40 + np.array([[0], [10]] * 20), [0, 1] * 20)
    np.testing.assert_allclose(forest.predict(2**40 + np.array([[-5], [4], [6], [99]])), [0, 0, 1, 1])


def test_a_second_fit_forgets_the_codes():
    forest, X = clone(FOREST).fit(FRAME, y), rng.normal(size=(600, 7))
    np.testing.assert_array_equal(forest.fit(X, y).predict(X), clone(FOREST).fit(X, y).predict(X))


def test_text_needs_no_pandas():
    code = """
import sys
sys.modules["pandas"] = None
from facegrove import ForestClassifier
rows = [["a", 1.5], ["b", None]] * 9
assert ForestClassifier(5).fit(rows, [0, 1] * 9).predict([["a", 1.4], ["b", None]]).tolist() == [0, 1]
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_adult_is_level_with_one_hot_codes(shared_data):
    X = pd.read_csv(shared_data / "tables" / "adult.csv")[:10000]
    labels, one_hot = X.pop("target"), pd.get_dummies(X)
    theirs = (
        RandomForestClassifier(50, random_state=0).fit(one_hot[::2], labels[::2]).score(one_hot[1::2], labels[1::2])
    )
    assert ForestClassifier(50, random_state=0).fit(X[::2], labels[::2]).score(X[1::2], labels[1::2]) > theirs - 0.01
