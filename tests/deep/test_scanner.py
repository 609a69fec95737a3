import tracemalloc

import numpy as np
import pandas as pd
import pytest
from forest import reference
from numpy.lib.stride_tricks import sliding_window_view

from facegrove import MultiGrainedScanner


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_scanning_in_place_equals_classifying_copied_patches(dtype):
    rng = np.random.default_rng(0)
    images, y = rng.uniform(0, 255, (12, 9, 7, 2)).astype(dtype), np.arange(12) % 3
    scanner = MultiGrainedScanner((3,), kinds=("random",), n_estimators=3, min_samples_leaf=2, random_state=0)
    scanned = scanner.fit(images, y).transform(images)
    patches = sliding_window_view(images, (3, 3, 2), (1, 2, 3))[:, ::2, ::2].reshape(-1, 18)
    vectors = reference.shares(reference.tree_votes(scanner._predictor.windows[0].forest, patches).sum(axis=0)).reshape(
        12, 4, 3, 3
    )
    pools = [vectors[:, row : row + 2, column : column + 2].mean(axis=(1, 2)) for row in (0, 2) for column in (0, 2)]
    np.testing.assert_allclose(scanned, np.hstack(pools), atol=1e-6)


@pytest.mark.parametrize("kind", ["random", "completely_random", "linear"])
def test_an_image_s_vectors_ignore_the_labels_of_its_own_group(kind):
    rng = np.random.default_rng(0)
    images = np.repeat(rng.integers(0, 256, (100, 8, 8), np.uint8), 3, axis=0)
    y, groups = np.repeat(rng.integers(0, 2, 100), 3), np.arange(300) // 3
    scanner = MultiGrainedScanner((6,), kinds=(kind,), min_samples_leaf=1, random_state=0)

    def accuracy(scanned):
        return np.mean(scanned.reshape(300, -1, 2).mean(axis=1).argmax(axis=1) == y)

    assert accuracy(scanner.fit_transform(images, y, groups=groups)) < 0.62
    assert accuracy(scanner.transform(images)) > 0.75


def test_patches_are_never_copied_into_one_matrix():
    images, y = np.random.default_rng(0).integers(0, 256, (100, 48, 48), np.uint8), np.arange(100) % 2
    scanner = MultiGrainedScanner((24,), stride=1, n_estimators=2)
    scanner.fit(images[:4], y[:4])
    tracemalloc.start()
    scanner.fit_transform(images, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * 25**2 * 24**2 / 4


def test_linear_windows_share_out_components_and_drop_local_scores_on_large_sets():
    images, y = np.random.default_rng(0).normal(size=(320, 4, 8)), np.arange(320) % 3
    scanner = MultiGrainedScanner((4, 8), stride=4, kinds=("linear",), max_components=100)
    assert scanner.fit_transform(images, y).shape[1] == 2 * (3 + 5) + (3 + 10)
    assert scanner.set_params(local_scores_until=319).fit_transform(images, y).shape[1] == 2 * 5 + (3 + 10)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"window_sizes": (9,)}, "does not fit"), ({"stride": 0}, "stride"), ({"kinds": ("deep",)}, "kinds must be")],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        MultiGrainedScanner(**settings).fit(np.zeros((4, 8, 8)), [0, 1, 0, 1])


def test_images_of_another_size_are_refused():
    with pytest.raises(ValueError, match="fitted on images or sequences of"):
        MultiGrainedScanner().fit(np.zeros((4, 8, 8)), [0, 1, 0, 1]).transform(np.zeros((1, 8, 6)))


@pytest.mark.parametrize("shape", [(40,), (40, 3)])
def test_a_motif_is_found_anywhere_in_a_sequence(shape):
    rng = np.random.default_rng(0)
    sequences, y = rng.normal(size=(300, *shape)), np.arange(300) % 2
    for sequence, start in zip(sequences[1::2], rng.integers(0, 36, 150), strict=True):
        sequence.reshape(40, -1)[start : start + 4, -1] += 4
    scanner = MultiGrainedScanner((4,), sequences=True, stride=1, pool_size=1, kinds=("random",), random_state=0)
    scanned = scanner.fit(sequences[:200], y[:200]).transform(sequences[200:])
    assert scanned.shape == (100, 37 * 2)
    assert np.mean((scanned[:, 1::2].max(axis=1) > 0.9) == y[200:]) > 0.9


def test_only_the_setting_tells_sequences_from_images():
    X, y = np.zeros((4, 6, 3)), [0, 1, 0, 1]
    scanner = MultiGrainedScanner((2,), stride=1, pool_size=1, kinds=("random",))
    assert scanner.fit_transform(X, y).shape[1] == 5 * 2 * 2
    assert scanner.set_params(sequences=True).fit_transform(X, y).shape[1] == 5 * 2
    with pytest.raises(ValueError, match="Sequences must be shaped"):
        scanner.fit(X[..., None], y)


@pytest.mark.parametrize(("until", "small_window"), [(None, [0, 1, -1]), (10, [-1])])
def test_votes_are_told_from_components(until, small_window):
    images, y = np.random.default_rng(0).integers(0, 256, (128, 4, 4), np.uint8), np.arange(128) % 2
    scanner = MultiGrainedScanner((2, 4), kinds=("linear", "extra"), max_components=4, local_scores_until=until)
    width = scanner.fit_transform(images, y).shape[1]
    expected = [*small_window * 4, 0, 1, 0, 1, -1, -1, -1, -1, 0, 1]
    assert scanner.votes_for(128).tolist() == expected and len(expected) == width


def test_the_scanner_names_its_features_and_gives_data_frames():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 8)), index=np.arange(40) + 100).add_prefix("t")
    scanner = MultiGrainedScanner(n_estimators=3).set_output(transform="pandas")
    for scan in scanner.fit_transform(rows, np.arange(40) % 2), scanner.transform(rows):
        assert scan.columns.tolist() == scanner.get_feature_names_out().tolist()
        assert (scan.columns[0], scan.index[0]) == ("multigrainedscanner0", 100)
