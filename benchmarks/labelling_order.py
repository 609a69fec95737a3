"""How many labels the labelling view's order saves, against a random one. FER+'s labels play the user.

Each seed draws a folder of faces from FER2013's validation split, which the bundled model was not trained on, and
scores on the rest of that split. The model is retrained every ten labels, which is less often than in the browser.
Each row takes the random order's mean accuracy as a target, and gives the labels at which each order first reaches it.
"""

import numpy as np
from common import THREADS, parser_for

from facegrove import load_dataset
from facegrove._utils.parallel import thread_map
from facegrove.datasets.classes import SIX_CLASSES
from facegrove.labelling.folder import Folder
from facegrove.labelling.learner import Learner
from facegrove.labelling.order import next_faces
from facegrove.labelling.photos import read_photo
from facegrove.model import FaceModel
from facegrove.recipes import get_recipe

STEP = 10
CLASSES = (*SIX_CLASSES, "neutral")


def read_faces(folder, learner):
    """Each face with its row."""
    dataset = load_dataset(folder / "ferplus.csv")
    samples = [each for each in dataset.samples if each.split == "validation" and each.label in CLASSES]
    photos = thread_map(lambda each: read_photo(Folder(folder), each.name, [], learner.recipe), samples, THREADS)
    return {photo.faces[0]: sample for photo, sample in zip(photos, samples, strict=True) if photo.faces}


def accuracies(learner, samples, seed, by_model, arguments):
    """The accuracy after each step."""
    faces = list(samples)
    faces = [faces[index] for index in np.random.default_rng(seed).permutation(len(faces))]
    waiting, tested = faces[: arguments.folder_size], faces[arguments.folder_size :]
    test = learner.examples(tested, [samples[face] for face in tested])
    labelled, model, scores = [], None, []
    while len(labelled) < arguments.labels:
        chosen = waiting[:STEP]
        if by_model:
            suggestions = dict(zip(waiting, learner.suggest(model, waiting, CLASSES), strict=True))
            chosen = next_faces(waiting, suggestions, len(labelled), STEP)
        labelled, waiting = labelled + chosen, [face for face in waiting if face not in chosen]
        model = learner.train(learner.examples(labelled, [samples[face] for face in labelled]))
        predicted = np.array(model.classes)[learner.probabilities(model, test.features).argmax(axis=1)]
        scores.append(np.mean(predicted == np.array(test.classes)[test.labels]))
    return scores


def labels_to_reach(target, curve):
    return next((STEP * steps for steps, accuracy in enumerate(curve, start=1) if accuracy >= target), np.nan)


def main():
    parser = parser_for(__doc__, "fer2013")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--labels", type=int, default=200)
    parser.add_argument("--folder-size", type=int, default=1000)
    parser.add_argument("--model", default="bundled", help="the model to start from")
    parser.add_argument("--afresh", action="store_true", help="start from no model")
    arguments = parser.parse_args()
    recipe = get_recipe("default")
    learner = Learner(recipe if arguments.afresh else recipe.starting_from(FaceModel.load(arguments.model)), n_jobs=1)
    samples = read_faces(arguments.fer2013, learner)

    runs = [(seed, by_model) for by_model in (False, True) for seed in range(arguments.seeds)]
    curves = list(thread_map(lambda run: accuracies(learner, samples, *run, arguments), runs, THREADS))
    random, ours = np.reshape(curves, (2, arguments.seeds, -1))
    print("| Labels | Random order | Our order | Standard error of the gap | Random needs | Ours needs | Saving |")
    print("| ---: " * 7 + "|")
    steps = random.shape[1]
    for step in range(steps // 4 - 1, steps, steps // 4):
        target, error = random.mean(axis=0)[step], (ours - random)[:, step].std(ddof=1) / np.sqrt(arguments.seeds)
        by_random, by_ours = (labels_to_reach(target, order.mean(axis=0)) for order in (random, ours))
        print(
            f"| {STEP * (step + 1)} | {target:.1%} | {ours[:, step].mean():.1%} | {error:.1%} "
            f"| {by_random} | {by_ours} | {1 - by_ours / by_random:.0%} |"
        )


if __name__ == "__main__":
    main()
