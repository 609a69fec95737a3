"""Train the model that ships with facegrove, from FER+ and the London set. docs/bundled-model.md gives the reasons.

python tools/bundled_training.py fer2013/ferplus.csv london.csv ckplus
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from facegrove import load_dataset
from facegrove._base.validation import encode_targets
from facegrove.datasets import Dataset, combine
from facegrove.datasets.digests import is_known, picture_digests
from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.groups import fold_groups
from facegrove.datasets.prepared import PreparedDataset, prepare_dataset
from facegrove.deep.cascade.blend import fit_blend
from facegrove.deep.cascade.predictor import learner_vectors
from facegrove.deep.predictor import scanned
from facegrove.deep.shares import as_shares
from facegrove.faces.alignment import CROP_SIZE
from facegrove.model import BUNDLED_FILE, FaceModel
from facegrove.recipes import DEFAULT
from facegrove.recognition.training import with_record

CLASSES = ("anger", "disgust", "fear", "happy", "sad", "surprise", "neutral")
SEED = 0
JITTERED_COPIES = 2
VOTE_POWER = 3  # So that a stray vote counts for little.
NEUTRAL_FACTOR = 4  # FER+'s voters call faint expressions neutral, so balancing holds that class back further.


def london_halves(manifest: Path) -> tuple[Dataset, Dataset]:
    """Every other person without profiles, to train on, and the others whole, to test on."""
    london = load_dataset(manifest)
    trained = set(sorted({sample.subject for sample in london.samples})[::2])
    return (
        london.with_samples(
            each for each in london.samples if each.subject in trained and "profile" not in each.columns["view"]
        ),
        london.with_samples(each for each in london.samples if each.subject not in trained),
    )


def prepared_splits(ferplus: Path, london: Path, ckplus: Path) -> tuple[PreparedDataset, PreparedDataset]:
    """The faces to train on and to calibrate on. Copies of held-out pictures are left out."""
    faces = prepare_dataset(
        combine([load_dataset(ferplus, classes=CLASSES), london_halves(london)[0]]).with_undecided()
    )
    splits, digests = np.array([sample.split for sample in faces.dataset.samples]), picture_digests(faces)
    whole = load_dataset(ferplus)  # With contempt, whose test faces are scored too.
    tested = whole.with_samples(each for each in whole.samples if each.split == "test"), load_dataset(ckplus)
    test = np.vstack([picture_digests(prepare_dataset(each)) for each in tested])
    is_test = (splits == "test") | is_known(digests, test)
    is_validation = (splits == "validation") & ~faces.undecided & ~is_test
    is_held_out = is_test | is_validation | is_known(digests, digests[is_validation])
    return faces.without_trained(is_held_out), faces.without_trained(~is_validation)


def jittered(faces: PreparedDataset, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The crops and landmarks as another camera and another fit might have given them."""
    crops, landmarks, centre = np.empty_like(faces.crops), np.empty_like(faces.landmarks), np.full(2, CROP_SIZE / 2)
    for index, (crop, points) in enumerate(zip(faces.crops, faces.landmarks, strict=True)):
        linear = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 3), np.exp(rng.normal(0, 0.04)))[:, :2]
        linear += rng.normal(0, 0.03, (2, 2))
        shift = centre - linear @ centre + rng.normal(0, 2, 2)
        moved = cv2.warpAffine(crop, np.c_[linear, shift], crop.shape, borderMode=cv2.BORDER_REPLICATE)
        toned = 255 * (moved / np.float32(255)) ** float(np.exp(rng.normal(0, 0.3)))
        crops[index] = (toned + rng.uniform(-0.7, 1.2) * (toned - cv2.GaussianBlur(toned, (0, 0), 2))).clip(0, 255)
        landmarks[index] = points @ linear.T + shift + rng.normal(0, 1, 2) + rng.normal(0, 1, points.shape)
    return crops, landmarks


def trained(faces: PreparedDataset) -> FaceModel:
    rng = np.random.default_rng(SEED)
    copies = [(faces.crops, faces.landmarks), *(jittered(faces, rng) for _ in range(JITTERED_COPIES))]
    features = DEFAULT.features(*map(np.concatenate, zip(*copies, strict=True)))
    rows = np.tile(np.arange(len(faces.labels)), len(copies))
    groups, shares = fold_groups(faces, duplicate_groups(faces, -1)), as_shares(faces.shares**VOTE_POWER, axis=1)
    return DEFAULT.train(features, faces.labels[rows], faces.dataset.classes, groups[rows], SEED, shares=shares[rows])


def calibrated(model: FaceModel, faces: PreparedDataset) -> FaceModel:
    """The last layer's blend, refitted so that a probability is the chance of being the voters' label."""
    forest, views = model.predictor, list(model.features(faces.crops, faces.landmarks, -1).values())
    cascade, inputs, outputs = forest.cascade, scanned(forest.scanners, views, forest.join_images, -1), []
    for layer in cascade.layers:
        outputs = layer.outputs(cascade.layer_inputs(inputs, layer.columns, outputs), -1)
    blend = fit_blend(learner_vectors(outputs), encode_targets(faces.labels)[1])
    last = replace(cascade.layers[-1], blend=blend).without_unused_learners()
    shares = as_shares(np.bincount(faces.labels) * np.where(np.equal(model.classes, "neutral"), NEUTRAL_FACTOR, 1))
    cascade = replace(cascade, layers=[*cascade.layers[:-1], last], class_shares=shares)
    return replace(model, predictor=replace(forest, cascade=cascade))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ferplus", type=Path)
    parser.add_argument("london", type=Path)
    parser.add_argument("ckplus", type=Path, help="only to leave out its pictures, since FER2013 has one from the web")
    parser.add_argument("--output", type=Path, default=BUNDLED_FILE)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    training, validation = prepared_splits(arguments.ferplus, arguments.london, arguments.ckplus)
    model = with_record(calibrated(trained(training), validation), training, SEED).with_balance(1)
    model.save(arguments.output)
    print(model.describe(), model.predictor.cascade.layers[-1].blend, sep="\n")
