"""A fitted deep forest: scanners, and a cascade on what they give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from facegrove._utils.model_file import stored_as
from facegrove.deep.cascade.predictor import CascadePredictor
from facegrove.deep.scanning.predictor import ScannerPredictor
from facegrove.deep.shares import with_shares


@stored_as("deep_forest", "scanners", "cascade", "join_images")
@dataclass(frozen=True, eq=False)
class DeepForestPredictor:
    scanners: list[ScannerPredictor]
    """One for each view, such as a face's feature sources. A view is an array with an image for each sample."""
    cascade: CascadePredictor
    join_images: bool

    def stages(self, views: Sequence[np.ndarray], n_jobs: int | None, balance: float) -> Iterator[np.ndarray]:
        """The probabilities after each layer."""
        return self.cascade.stages(scanned(self.scanners, views, self.join_images, n_jobs), n_jobs, balance)

    def predict(self, views: Sequence[np.ndarray], n_jobs: int | None, balance: float) -> np.ndarray:
        return self.cascade.predict(scanned(self.scanners, views, self.join_images, n_jobs), n_jobs, balance)


def scanned(
    scanners: list[ScannerPredictor], views: Sequence[np.ndarray], join_images: bool, n_jobs: int | None
) -> np.ndarray:
    scans = [scanner.transform(view, n_jobs) for scanner, view in zip(scanners, views, strict=True)]
    return cascade_inputs(views if join_images else [], scans)


def cascade_inputs(views: Sequence[np.ndarray], scans: Sequence[np.ndarray]) -> np.ndarray:
    """The views' own values, then their scans."""
    n_rows = len(scans[0])
    own = [view.reshape(n_rows, -1) for view in views] or [np.empty((n_rows, 0), np.uint8)]
    return with_shares(*(parts[0] if len(parts) == 1 else np.hstack(parts) for parts in (own, scans)))
