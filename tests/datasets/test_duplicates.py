import tracemalloc

import cv2
import numpy as np
import pytest
from datasets.trees import texture

from facegrove.datasets import Dataset, Sample, duplicates, load_dataset
from facegrove.datasets.duplicates import duplicate_groups, exact_groups
from facegrove.datasets.prepared import prepare_dataset
from facegrove.faces.images import read_image


def prepared(pictures, crops=None):
    samples = (Sample(str(number), image, "sad") for number, image in enumerate(pictures))
    return prepare_dataset(Dataset.of(samples, "made up"), crops=crops)


def copies(picture):
    """Re-encoded, resized, brightened and mirrored."""
    return [
        cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], cv2.IMREAD_UNCHANGED),
        cv2.resize(picture, None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA),
        cv2.convertScaleAbs(picture, alpha=1.1, beta=10),
        picture[:, ::-1].copy(),
    ]


def test_copies_share_a_group_across_blocks_and_other_pictures_do_not(monkeypatch):
    monkeypatch.setattr(duplicates, "_BLOCK", 4)
    faces = prepared([texture(0), texture(0), *copies(texture(0)), *map(texture, range(1, 20))])
    groups = duplicate_groups(faces)
    assert (len(set(groups[:6])), len(set(groups))) == (1, 20)
    assert len(set(exact_groups(faces))) == len(groups) - 1


def test_a_slow_change_chains_into_one_group():
    frames = [cv2.addWeighted(texture(0), 1 - share, texture(1), share, 0) for share in np.linspace(0, 1, 8)]
    assert len(set(duplicate_groups(prepared(frames)))) == 1
    assert len(set(duplicate_groups(prepared([frames[0], frames[-1]])))) == 2


def test_blank_pictures_match_only_exactly():
    groups = duplicate_groups(prepared([np.full((48, 48), grey, np.uint8) for grey in (0, 0, 77, 255)], crops=True))
    assert groups[0] == groups[1]
    assert len(set(groups)) == 3


def test_real_copies_are_found_and_people_stay_apart(shared_data):
    people = [read_image(sample.source) for sample in load_dataset(shared_data / "london").samples[:40]]
    groups = duplicate_groups(prepared([*copies(people[0]), *people]))
    assert (len(set(groups[:5])), len(set(groups))) == (1, 40)


@pytest.mark.parametrize("decay", [0, 0.02, 0.2])
def test_the_bound_loses_no_pair(monkeypatch, decay):
    monkeypatch.setattr(duplicates, "_BLOCK", 64)
    rng = np.random.default_rng(0)
    scales = np.exp(-decay * rng.permutation(275))
    originals = rng.normal(size=(150, 275)) * scales
    # These lie on both sides of the threshold, and every other one is mirrored.
    altered = originals + rng.uniform(0.5, 0.75, (150, 1)) * rng.normal(size=(150, 275)) * scales
    altered[::2, 140:] *= -1
    vectors = np.vstack([originals, altered])
    even, odd = np.hsplit((vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), [140])
    expected = np.triu(even @ even.T + np.abs(odd @ odd.T) >= 0.85, 1)
    found = np.zeros_like(expected)
    for pairs in duplicates._similar_pairs(even, odd, 2):
        found[pairs] = True
    assert expected.sum() > 30
    assert np.array_equal(np.triu(found, 1), expected)


def test_memory_stays_flat_when_every_image_is_like_every_other():
    def peak(count):
        even, odd = np.full((count, 140), 140**-0.5, np.float32), np.zeros((count, 135), np.float32)
        tracemalloc.start()
        groups = duplicates._joined(np.arange(count), duplicates._similar_pairs(even, odd, 1))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert not groups.any()
        return size

    assert peak(6000) < 1.5 * peak(1500)
