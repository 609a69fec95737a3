import numpy as np
import pytest
from scipy.special import softmax

from facegrove._base.validation import encode_targets
from facegrove.deep.cascade.blend import fit_blend


def test_a_timid_learner_is_sharpened_and_a_useless_one_ignored():
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(5000, 3))
    truth = softmax(logits, axis=1)
    labels = rng.multinomial(1, truth).argmax(axis=1)
    vectors = np.stack([softmax(logits / 3, axis=1), rng.dirichlet(np.ones(3), 5000)], axis=1)
    blend = fit_blend(vectors, encode_targets(labels)[1])
    assert blend.powers == pytest.approx([3, 0], abs=0.25)
    assert np.abs(blend(vectors) - truth).mean() < 0.015
