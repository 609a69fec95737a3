"""Whether a second layer helps the default recipe on FER+, in four forms. All are scored on the validation faces.

python benchmarks/depth.py fer2013/ferplus.csv
"""

from pathlib import Path

import numpy as np
from common import THREADS, parser_for
from sklearn.base import clone

from facegrove import load_dataset
from facegrove._base.class_shares import encode_classes
from facegrove._base.folds import assign_folds
from facegrove.datasets.prepared import prepare_dataset
from facegrove.deep.cascade.blend import fit_blend
from facegrove.deep.cascade.layer import LayerData, fit_layer
from facegrove.deep.cascade.predictor import Layer, learner_vectors
from facegrove.deep.shares import with_shares
from facegrove.features.activations import Activations
from facegrove.features.orientations import Orientations
from facegrove.features.reading import read_features
from facegrove.recipes import DEFAULT

CLASSES = ("anger", "disgust", "fear", "happy", "sad", "surprise", "neutral")
SCREENED_OUT = 0.6
"""The share of the training faces that the first layer is surest of, and that confidence screening lets go."""

parser = parser_for(__doc__)
parser.add_argument("ferplus", type=Path)
dataset = load_dataset(parser.parse_args().ferplus, classes=CLASSES).with_undecided()
faces = prepare_dataset(dataset.with_samples(each for each in dataset.samples if each.split != "test"), crops=True)
is_train = np.array([sample.split == "train" for sample in faces.dataset.samples])
is_scored, shares, rng = ~is_train & ~faces.undecided, faces.shares[is_train], np.random.default_rng(0)
truth, targets = faces.labels[is_scored], encode_classes(shares, shares, None, None)[1]
folds = assign_folds(targets, 5, rng)


def scanned(images):
    scanner = clone(DEFAULT.model.scanner).set_params(validation_fraction=None, n_jobs=THREADS, random_state=0)
    scanner.window_sizes = [min(size, images.shape[1]) for size in scanner.window_sizes]
    held_out = scanner.fit_transform(images[is_train], shares)
    return held_out, scanner.transform(images[is_scored]), scanner.votes_for(len(held_out))


def grow(train, test, votes_for, rows=slice(None)):
    """A layer, and its learners' vectors and blended probabilities for the training rows and the scored faces."""
    part = targets.take(rows)
    data = LayerData(train[rows], votes_for, part, folds[rows], False)
    copies, held_out = fit_layer(DEFAULT.model.cascade.learners, data, True, rng, THREADS)
    vectors = learner_vectors(held_out), learner_vectors(Layer(copies, len(CLASSES), None).outputs(test, THREADS))
    return copies, vectors, list(map(fit_blend(vectors[0], part), vectors))


def show(name, probabilities):
    is_right = probabilities.argmax(axis=1) == truth
    gain = is_right * 1.0 - (first[1].argmax(axis=1) == truth)
    print(
        f"{name:44}{is_right.mean():7.1%}{100 * gain.mean():+6.1f} ± {196 * gain.std() / len(gain) ** 0.5:.1f} points"
    )


views = read_features((Orientations(), Activations()), faces.crops, faces.landmarks, THREADS).values()
*scans, votes_for = map(np.hstack, zip(*map(scanned, views), strict=True))
inputs = [with_shares(np.empty((len(scan), 0), np.uint8), scan) for scan in scans]
copies, vectors, first = grow(*inputs, votes_for)
show("One layer", first[1])

passed_on = np.resize(np.arange(len(CLASSES)), vectors[0][0].size)
joined, joined_votes = list(map(with_shares, inputs, vectors, strict=True)), np.r_[votes_for, passed_on]
show("A second on the input and class vectors", grow(*joined, joined_votes)[2][1])
show("A second on class vectors alone", grow(*(each[:, -len(passed_on) :] for each in joined), passed_on)[2][1])

least = np.quantile(first[0].max(axis=1), 1 - SCREENED_OUT)
second = grow(*joined, joined_votes, first[0].max(axis=1) < least)[2][1]
show(
    "A second on the unsure faces (screening)", np.where(first[1].max(axis=1, keepdims=True) < least, second, first[1])
)

hidden = [np.hstack([copy.predictor.hidden(each) for copy in copies[-1]]) for each in inputs]
richer = [with_shares(each, (units / 20).clip(0, 1)) for each, units in zip(joined, hidden, strict=True)]
show("A second that also reads the hidden units", grow(*richer, np.r_[joined_votes, [-1] * hidden[0].shape[1]])[2][1])
