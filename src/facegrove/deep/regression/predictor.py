"""A fitted deep forest for numeric targets, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove._utils.parallel import single_threaded_blas, slices
from facegrove.deep.cascade.predictor import CascadePredictor
from facegrove.deep.linear.centring import centred, product_by_row
from facegrove.deep.predictor import cascade_inputs
from facegrove.deep.scanning.predictor import ScannerPredictor


@stored_as("fourier_features", "means", "components", "frequencies")
@dataclass(frozen=True, eq=False)
class FourierFeatures:
    """Random features whose inner products follow a Gaussian kernel. Unlike the kernel, they keep no training row."""

    means: np.ndarray
    components: np.ndarray
    frequencies: np.ndarray

    def __call__(self, images: np.ndarray) -> np.ndarray:
        projected = product_by_row(centred(images.reshape(len(images), -1), self.means), self.components)
        angles = product_by_row(projected, self.frequencies)
        return np.hstack([np.cos(angles), np.sin(angles)])


@stored_as("linear", "coefficients", "intercept")
@dataclass(frozen=True, eq=False)
class LinearPredictor:
    coefficients: np.ndarray
    intercept: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        return product_by_row(X, self.coefficients) + self.intercept


@stored_as("kernel_scores", "features", "ridge")
@dataclass(frozen=True, eq=False)
class KernelScores:
    """A score from 0 to 1 for each target, from the whole image."""

    features: FourierFeatures
    ridge: LinearPredictor

    @single_threaded_blas
    def transform(self, images: np.ndarray) -> np.ndarray:
        scores = [self.ridge.predict(self.features(images[rows])) for rows in slices(len(images), 256)]
        return np.vstack(scores).clip(0, 1)


@stored_as("deep_regression", "kernels", "scanners", "cascades", "centres", "lowest", "highest")
@dataclass(frozen=True, eq=False)
class DeepRegressionPredictor:
    kernels: list[KernelScores]
    """One for each view."""
    scanners: list[ScannerPredictor]
    """As `DeepForestPredictor`'s."""
    cascades: list[CascadePredictor]
    """One for each target. With its centre added, it gives a value's place from 0, at `lowest`, to 1, at `highest`."""
    centres: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray

    def predict(self, views: Sequence[np.ndarray], n_jobs: int | None) -> np.ndarray:
        """Shaped (rows, targets)."""
        places = self._places(self._inputs(views, n_jobs), n_jobs)
        return (self.lowest + places * (self.highest - self.lowest)).clip(self.lowest, self.highest)

    def summary(self, views: Sequence[np.ndarray], n_jobs: int | None) -> np.ndarray:
        """What another model can start from, as bytes: the values, then the scan."""
        inputs = self._inputs(views, n_jobs)
        return np.hstack([np.rint(255 * self._places(inputs, n_jobs).clip(0, 1)).astype(np.uint8), inputs])

    def _inputs(self, views: Sequence[np.ndarray], n_jobs: int | None) -> np.ndarray:
        scores = [kernel.transform(view) for kernel, view in zip(self.kernels, views, strict=True)]
        scans = [scanner.transform(view, n_jobs) for scanner, view in zip(self.scanners, views, strict=False)]
        return cascade_inputs(views[len(scans) :], [*scans, *scores])

    def _places(self, inputs: np.ndarray, n_jobs: int | None) -> np.ndarray:
        return self.centres + np.hstack([cascade.predict(inputs, n_jobs) for cascade in self.cascades])
