"""What each part of the default recipe adds: accuracy with that one part taken away.

uv run benchmarks/ablation.py CKPLUS [FER2013]

CK+ is scored in 10 subject folds under 3 seeds. FER2013 is scored on its validation set, after training on
5 random samples of 300 of its training images, 3 of 1,000 and one of 5,000.
"""

from functools import cache

import numpy as np
from common import THREADS, ckplus_faces, fer2013_sample, parser_for
from sklearn.base import clone

from facegrove import load_dataset
from facegrove.datasets.duplicates import duplicate_groups
from facegrove.datasets.prepared import prepare_dataset
from facegrove.datasets.splits import within_splits
from facegrove.evaluation.baselines import BASELINES, hog_features
from facegrove.evaluation.plan import make_plan
from facegrove.features.activations import Activations
from facegrove.features.orientations import Asymmetry, Orientations
from facegrove.features.reading import read_features, take
from facegrove.recipes import DEFAULT

LEARNERS = DEFAULT.model.cascade.learners
EDGES = Orientations(lines=False)
VARIANTS = {
    "The default recipe": DEFAULT,
    "One layer only": DEFAULT.with_settings(cascade__max_layers=1),
    "A plain mean of the learners": DEFAULT.with_settings(cascade__calibrated=False),
    "No class balance": DEFAULT.with_settings(
        cascade__learners=[clone(learner).set_params(class_weight=None) for learner in LEARNERS[:3]] + [LEARNERS[3]]
    ),
    "No forests": DEFAULT.with_settings(cascade__learners=LEARNERS[2:]),
    "No logistic regression": DEFAULT.with_settings(cascade__learners=(*LEARNERS[:2], LEARNERS[3])),
    "No perceptron": DEFAULT.with_settings(cascade__learners=LEARNERS[:3]),
    "No activations": DEFAULT.with_settings(sources=DEFAULT.sources[:2]),
    "No principal components": DEFAULT.with_settings(scanner__max_components=0, scanner__local_scores_until=None),
    "Only the whole-face window": DEFAULT.with_settings(scanner__window_sizes=(27,)),
    "No line channels": DEFAULT.with_settings(sources=(EDGES, Asymmetry(EDGES), Activations())),
    "No mirroring": DEFAULT.with_settings(sources=(Orientations(folded=False), Activations())),
}


@cache
def images_of(source, faces):
    return read_features([source], faces.crops, faces.landmarks, THREADS)[source]


def orientation_table(faces):
    return images_of(Orientations(), faces).reshape(len(faces.labels), -1)


def trials(ckplus, fer2013):
    """For each column: the faces, their groups, and pairs of training and test rows."""
    plan = make_plan(ckplus_faces(ckplus), protocol="subject", folds=10, repeats=3, seed=0, crops=None, n_jobs=THREADS)
    columns = {"CK+": (plan.faces, plan.groups, [(fold.train, fold.test) for fold in plan.folds])}
    if fer2013 is None:
        return columns
    scored = within_splits(load_dataset(fer2013), "validation")
    faces = prepare_dataset(scored.with_samples(fer2013_sample(fer2013, 6000).samples + scored.samples), n_jobs=THREADS)
    is_train = np.array([sample.split != "validation" for sample in faces.dataset.samples])
    train, validation, groups = np.flatnonzero(is_train), np.flatnonzero(~is_train), duplicate_groups(faces, THREADS)
    rng = np.random.default_rng(0)
    for size, repeats in (300, 5), (1000, 3), (5000, 1):
        splits = [(rng.choice(train, size, replace=False), validation) for _ in range(repeats)]
        columns[f"FER2013, {size:,}"] = faces, groups, splits
    return columns


def print_row(title, columns, read, fit_and_predict):
    features = {faces: read(faces) for faces in {faces for faces, _, _ in columns.values()}}
    accuracies = []
    for faces, groups, splits in columns.values():
        hits = [
            fit_and_predict(features[faces], faces, groups, train, test, seed) == faces.labels[test]
            for seed, (train, test) in enumerate(splits)
        ]
        accuracies.append(f"{100 * np.concatenate(hits).mean():.1f}")
    print("|", " | ".join([title, *accuracies]), "|", flush=True)


def print_recipe(title, columns, recipe):
    def fit_and_predict(features, faces, groups, train, test, seed):
        labels = faces.labels[train]
        model = recipe.train(take(features, train), labels, faces.dataset.classes, groups[train], seed, THREADS)
        *_, probabilities = model.staged_predict_proba(take(features, test), THREADS)
        return np.unique(labels)[probabilities.argmax(axis=1)]

    print_row(title, columns, lambda faces: {each: images_of(each, faces) for each in recipe.sources}, fit_and_predict)


def print_baseline(name, columns, read):
    def fit_and_predict(X, faces, groups, train, test, seed):
        return BASELINES[name].build(len(train), seed, THREADS).fit(X[train], faces.labels[train]).predict(X[test])

    print_row(BASELINES[name].title, columns, read, fit_and_predict)


if __name__ == "__main__":
    parser = parser_for(__doc__, "ckplus")
    parser.add_argument("fer2013", nargs="?", help="the folder of fer2013, which makes the run much longer")
    options = parser.parse_args()
    columns = trials(options.ckplus, options.fer2013)
    print("| |", " | ".join(columns), "|")
    for title, recipe in VARIANTS.items():
        print_recipe(title, columns, recipe)
    print_baseline("logistic", columns, orientation_table)
    print_baseline("hog_svm", columns, lambda faces: hog_features(faces.crops))
