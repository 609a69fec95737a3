"""Numeric targets beside ridge regression: London's ages, and FER+'s votes on samples of its training faces."""

import argparse
import logging
from pathlib import Path

import numpy as np

from facegrove import evaluate, load_dataset
from facegrove.datasets import Dataset


def show(title: str, dataset: Dataset, folds: int) -> None:
    summary = evaluate(dataset, folds=folds).summary
    for name, own in summary["targets"].items():
        ridge = summary["baselines"]["ridge"]["targets"][name]
        scores = " | ".join(f"{own[key]:.2f} ({ridge[key]:.2f})" for key in ("r", "ccc", "mae"))
        print(f"| {title}, {summary['n']:,} faces | {name} | {scores} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("london", type=Path, help="london.csv")
    parser.add_argument("ferplus", type=Path, help="ferplus.csv")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    london = load_dataset(arguments.london, target="age")
    show("London", london.with_samples(each for each in london.samples if each.columns["view"] == "front"), 10)
    votes = load_dataset(arguments.ferplus, target="happy,surprise,anger,sad").without_classes()
    training = [each for each in votes.samples if each.split == "train"]
    order = np.random.default_rng(0).permutation(len(training))
    for count in 250, 2000:
        show("FER+", votes.with_samples(training[row] for row in order[:count]), 5)


if __name__ == "__main__":
    main()
