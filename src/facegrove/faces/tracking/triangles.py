"""Delaunay triangles, by OpenCV. Importing SciPy's would take as long as tracking a hundred frames."""

import cv2
import numpy as np

_SCALE = 100  # OpenCV's tolerances suit pixels.
_FAR = 1_000_000  # OpenCV starts from a triangle around its bounds. A near one would leave dents in the outline.


def enclosing_triangles(vertices: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the indexes of its triangle's vertices, which lie within a few units of 0, and their weights.

    A point outside all triangles gets any of them, with a weight under 0.
    """
    subdivision = cv2.Subdiv2D((-_FAR, -_FAR, 2 * _FAR, 2 * _FAR))
    indexes = {subdivision.insert(vertex): index for index, vertex in enumerate((_SCALE * vertices).tolist())}

    def corners_around(point: list[float]) -> list[int]:
        _, edge, _ = subdivision.locate(point)
        opposite = subdivision.edgeDst(subdivision.getEdge(edge, cv2.SUBDIV2D_NEXT_AROUND_LEFT))
        return [
            indexes.get(corner, -1) for corner, _ in (subdivision.edgeOrg(edge), subdivision.edgeDst(edge), opposite)
        ]

    corners = np.array([corners_around(point) for point in (_SCALE * points).tolist()])
    is_outside = corners.min(axis=1) < 0
    corners[is_outside] = corners[~is_outside][0]
    weights = np.linalg.solve(_with_ones(vertices)[corners].mT, _with_ones(points)[..., None])
    return corners, weights[..., 0]


def _with_ones(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points, np.ones(len(points))])
