import numpy as np
from scipy.spatial import Delaunay

from facegrove.faces.networks.landmarks import average_face
from facegrove.faces.tracking.triangles import enclosing_triangles


def test_triangles_on_the_average_face_are_those_of_scipy():
    face, points = average_face(), np.random.default_rng(0).random((3000, 2))
    corners, weights = enclosing_triangles(face, points)
    expected = Delaunay(face)
    found = expected.find_simplex(points)
    inside = found >= 0
    assert np.array_equal(weights.min(axis=1) >= 0, inside)
    assert np.array_equal(np.sort(corners[inside]), np.sort(expected.simplices[found[inside]]))
    np.testing.assert_allclose((weights[:, None] @ face[corners])[:, 0], points, atol=1e-9)
