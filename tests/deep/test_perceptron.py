from itertools import islice

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from facegrove import CascadeForestClassifier, load_model, save_model
from facegrove.deep.perceptron.learner import PerceptronLearner, _gradients

RNG = np.random.default_rng(0)
X = RNG.normal(size=(3000, 6)) * [1, 1000, 0.001, 1, 1, 0]
CROSSED = np.where(X[:, 0] * X[:, 1] > 0, "same", "other")


def test_it_learns_what_no_line_can_as_well_as_scikit_learn():
    ours = PerceptronLearner(epochs=60, random_state=0).fit(X[:2000], CROSSED[:2000])
    scaled = X[:, :5] / X[:, :5].std(axis=0)
    theirs = MLPClassifier(tol=0.01, random_state=0).fit(scaled[:2000], CROSSED[:2000])
    assert ours.score(X[2000:], CROSSED[2000:]) > max(0.9, theirs.score(scaled[2000:], CROSSED[2000:]) - 0.03)
    assert set(np.argsort(ours.feature_importances_)[-2:]) == {0, 1}


def test_the_gradients_are_those_of_the_loss():
    parameters = [RNG.normal(size=shape) for shape in ((4, 5), 5, (5, 3), 3)]
    inputs, kept, weights, truth = RNG.normal(size=(7, 4)), RNG.random((7, 5)), RNG.random(7), RNG.dirichlet([1] * 3, 7)

    def loss(first, biases, second, intercept):
        scores = np.maximum(inputs @ first + biases, 0) * kept @ second + intercept
        return weights @ (np.log(np.exp(scores).sum(axis=1)) - (truth * scores).sum(axis=1))

    for place, gradient in enumerate(_gradients(parameters, inputs, kept, truth, weights)):
        step = RNG.normal(size=gradient.shape) * 1e-6
        moved = [each + step if index == place else each for index, each in enumerate(parameters)]
        assert loss(*moved) - loss(*parameters) == pytest.approx(np.vdot(gradient, step), rel=1e-3)


def test_weights_and_shares_set_its_probabilities():
    learner = PerceptronLearner(random_state=0).fit(X[:600, 5:], [[0.8, 0.2], [0.2, 0.8]] * 300, [3, 1] * 300)
    np.testing.assert_allclose(learner.predict_proba([[0]]), [[0.65, 0.35]], atol=0.02)


def test_votes_are_not_read():
    with_answer = np.c_[X[:, 3], CROSSED == "same"]
    assert PerceptronLearner(random_state=0).fit(with_answer, CROSSED).score(with_answer, CROSSED) == 1
    blind = PerceptronLearner(random_state=0).fit(with_answer, CROSSED, votes_for=[-1, 1])
    assert blind.score(with_answer, CROSSED) < 0.6


def test_a_cascade_with_one_is_saved_whole_and_takes_missing_values(tmp_path):
    holed = np.where(RNG.random(X.shape) < 0.05, np.nan, X)[:500]
    cascade = CascadeForestClassifier(["perceptron"], cv=2, max_layers=1, random_state=0).fit(holed, CROSSED[:500])
    save_model(cascade, tmp_path / "model.fgv")
    assert np.array_equal(load_model(tmp_path / "model.fgv").predict_proba(holed), cascade.predict_proba(holed))
    assert cascade.score(holed, CROSSED[:500]) > 0.8


def test_a_later_layer_takes_over_the_perceptron_that_it_would_fit_again(monkeypatch):
    fits, descend = [], PerceptronLearner._descend
    monkeypatch.setattr(PerceptronLearner, "_descend", lambda *given: fits.append(1) or descend(*given))
    monkeypatch.setattr(
        CascadeForestClassifier, "_until_no_gain", lambda _, grown, __: (list(islice(grown, 3)), [0] * 3)
    )
    learners = [PerceptronLearner(8), "extra"]
    cascade = CascadeForestClassifier(learners, n_estimators=5, cv=2, validation_fraction=None, calibrated=False)
    first, _, last = (layer.learners[0][0] for layer in cascade.fit(X[:300], CROSSED[:300]).layers_)
    assert len(fits) == 2 and cascade.predict_proba(X).shape == (3000, 2)
    np.testing.assert_allclose(last.predict_proba(np.c_[X, X[:, :4]]), first.predict_proba(X), atol=1e-5)
    assert cascade.feature_importances_.sum() == pytest.approx(1)
