"""Fitting the detector by AdamW, with dropout of whole cells so that no one place decides."""

import numpy as np

from facegrove.faces.visibility.detector import CLASSES, Detector

_CELL_UNITS, _HIDDEN_UNITS = 32, 64
_BATCH, _RATE, _DECAY, _DROPOUT, _SMOOTHING = 128, 2e-3, 1.5, 0.15, 0.02


def fit_detector(grids: list[np.ndarray], labels: np.ndarray, epochs: int, random: np.random.Generator) -> Detector:
    """`grids` are those of `face_grids`, each stacked for all the examples."""
    samples = [grid[:: len(grid) // 2000 + 1].astype(np.float32) for grid in grids]
    means, spreads = ([statistic(sample, axis=(0, 1)) for sample in samples] for statistic in (np.mean, np.std))
    shapes = [(grid.shape[2], _CELL_UNITS) for grid in grids]
    shapes += [(_CELL_UNITS * sum(grid.shape[1] for grid in grids), _HIDDEN_UNITS), (_HIDDEN_UNITS, len(CLASSES))]
    weights = [random.standard_normal(shape, np.float32) / shape[0] ** 0.5 for shape in shapes]
    detector = Detector(weights, [np.zeros(columns, np.float32) for _, columns in shapes])
    targets = (np.eye(len(CLASSES)) * (1 - _SMOOTHING) + _SMOOTHING / len(CLASSES)).astype(np.float32)
    parameters = detector.weights + detector.biases
    moments = [(np.zeros_like(values), np.zeros_like(values)) for values in parameters]
    order = np.concatenate([random.permutation(len(labels)) for _ in range(epochs)])
    batches = np.array_split(order, len(order) // _BATCH)
    for step, rows in enumerate(batches, 1):
        inputs = [grid[rows].astype(np.float32) for grid in grids]
        for batch, mean, spread in zip(inputs, means, spreads, strict=True):
            batch -= mean
            batch /= spread
            batch[random.random(batch.shape[:2]) < _DROPOUT * (step < 0.9 * len(batches))] = 0
        rate = _RATE * min(step / 200, 1 - step / len(batches))
        gradients = _gradients(detector, inputs, targets[labels[rows]])
        for values, gradient, (first, second) in zip(parameters, gradients, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 + 1e-16 - second)
            values -= rate * (first / np.sqrt(second) + _DECAY * values)
    for index, (mean, spread) in enumerate(zip(means, spreads, strict=True)):  # So that it takes raw activations.
        detector.weights[index] /= spread[:, np.newaxis]
        detector.biases[index] -= mean @ detector.weights[index]
    return detector


def _gradients(detector: Detector, inputs: list[np.ndarray], targets: np.ndarray) -> list[np.ndarray]:
    """Of the mean cross-entropy, for the weights and then the biases."""
    units, hidden, probabilities = detector.layers(inputs)
    at_output = (probabilities - targets) / len(targets)
    at_hidden = at_output @ detector.weights[-1].T * (hidden > 0)
    at_units = (at_hidden @ detector.weights[-2].T * (units > 0)).reshape(len(units), -1, _CELL_UNITS)
    at_grids = np.split(at_units, [inputs[0].shape[1]], axis=1)
    layers = [
        (below.reshape(-1, below.shape[-1]), error.reshape(-1, error.shape[-1]))
        for below, error in zip([*inputs, units, hidden], [*at_grids, at_hidden, at_output], strict=True)
    ]
    return [below.T @ error for below, error in layers] + [error.sum(axis=0) for _, error in layers]
