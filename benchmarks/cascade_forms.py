"""How do gcForest's and FTDRF's forms compare with the default, on scikit-learn's digits?

Each is the mean of random 70/30 splits. The scanning forms use windows of 4 and 6 at stride 1.
"""

from functools import partial

import numpy as np
from common import THREADS, load_kernels, parser_for, timed
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.model_selection import ShuffleSplit

from facegrove import CascadeForestClassifier, DeepForestClassifier, MultiGrainedScanner

SCANNER = MultiGrainedScanner((4, 6), stride=1)
FORMS = {
    "Cascade, default": CascadeForestClassifier(),
    "Cascade, with folds": CascadeForestClassifier(out_of_bag=False),
    "Cascade, FTDRF's form": CascadeForestClassifier(passes_on="trees", keep_input=False),
    "Deep forest, default": DeepForestClassifier(SCANNER),
    "Deep forest, without the pixels": DeepForestClassifier(SCANNER, join_images=False),
    "Deep forest, gcForest's form": DeepForestClassifier(SCANNER, join_images=False, take_turns=True),
}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--splits", type=int, default=5)
    arguments = parser.parse_args()
    load_kernels()
    digits = load_digits()
    y, splitter = digits.target, ShuffleSplit(arguments.splits, test_size=0.3, random_state=0)
    print("| Form | Accuracy | Standard deviation | Layers kept | Fit, s |\n" + "| --- " * 5 + "|")
    for name, form in FORMS.items():
        X = (digits.images if isinstance(form, DeepForestClassifier) else digits.data).astype(np.uint8)
        runs = []
        for seed, (train, test) in enumerate(splitter.split(X)):
            model = clone(form).set_params(n_jobs=THREADS, random_state=seed)
            seconds, _ = timed(partial(model.fit, X[train], y[train]))
            runs.append((100 * model.score(X[test], y[test]), model.n_layers_, seconds))
        (accuracy, layers, seconds), deviation = np.mean(runs, axis=0), np.std(runs, axis=0)[0]
        print(f"| {name} | {accuracy:.2f}% | {deviation:.2f} | {layers:.1f} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
