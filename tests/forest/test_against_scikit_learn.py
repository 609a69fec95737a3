"""At the defaults, the forests score as scikit-learn's do on awkward tables."""

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.utils.class_weight import compute_sample_weight

from facegrove import ForestClassifier, ForestRegressor

N_TRAINED, N_ROWS, N_TREES = 1500, 6000, 40
PEERS = {"random": "RandomForest", "extra": "ExtraTrees"}


def made_up(trouble, is_regression, rng):
    """Features, targets and weights. Two or three of a few features matter."""
    causes = rng.normal(size=(N_ROWS, rng.integers(3, 9)))
    signal = causes[:, 0] + np.abs(causes[:, 1]) + rng.integers(2) * causes[:, 2] + rng.normal(0, 0.2, N_ROWS)
    X, weights = causes, np.ones(N_ROWS)
    y = signal if is_regression else np.digitize(signal, np.quantile(signal, [0.4, 0.7]))
    match trouble:
        case "skewed":
            X, y = np.exp(2 * causes), np.exp(0.7 * signal) if is_regression else y
        case "tied":
            X = np.maximum(causes.round(), -0.5)
        case "rare":
            y = (causes[:, 0] > 2) * (10 + causes[:, 1] if is_regression else 1)
            weights = weights if is_regression else compute_sample_weight("balanced", y)
        case "missing":
            X = np.where(rng.random(causes.shape) < 0.5 * (causes > 0.3), np.nan, causes)
        case "missing later":
            X = np.where((rng.random(causes.shape) < 0.15) & (np.arange(N_ROWS) >= N_TRAINED)[:, None], np.nan, causes)
        case "weighted":
            weights = rng.lognormal(0, 1.5, N_ROWS).clip(max=30)
    return X, y, weights


@pytest.mark.parametrize("kind", PEERS)
@pytest.mark.parametrize("Forest", [ForestClassifier, ForestRegressor])
@pytest.mark.parametrize("trouble", ["skewed", "tied", "rare", "missing", "missing later", "weighted"])
def test_the_score_is_within_two_points(kind, Forest, trouble):
    Peer, gaps = getattr(ensemble, Forest.__name__.replace("Forest", PEERS[kind])), []
    for seed in range(3):
        table = made_up(trouble, Forest is ForestRegressor, np.random.default_rng(seed))
        train, test = zip(*(np.split(part, [N_TRAINED]) for part in table), strict=True)
        forests = Forest(N_TREES, kind=kind, random_state=seed), Peer(N_TREES, random_state=seed)
        gaps.append(np.subtract(*(forest.fit(*train).score(*test) for forest in forests)))
    assert np.mean(gaps) > -0.02


@pytest.mark.parametrize("Forest", [ForestClassifier, ForestRegressor])
def test_the_layout_and_type_of_an_array_do_not_matter(Forest):
    X = np.random.default_rng(0).integers(300, 900, (80, 6))
    y, read_only = X[:, 0] > 600, X.astype("f4")
    read_only.flags.writeable = False
    forms = X, X.astype(">f8"), np.asfortranarray(X, "f4"), np.repeat(X, 2, axis=0)[::2], read_only, X.tolist()
    first, *others = (Forest(5, random_state=0).fit(form, y).tree_outputs(X + 1) for form in forms)
    assert all(np.array_equal(first, other) for other in others)
