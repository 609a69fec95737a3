import numpy as np

from facegrove.faces.alignment import align
from facegrove.features.orientations import Asymmetry, Orientations
from facegrove.features.reading import read_features


class Inverted(Orientations):
    def __call__(self, face):
        return 255 - super().__call__(face)


def test_sources_read_together_give_what_each_gives_alone(portrait, face):
    aligned, sources = align(portrait, face), [Orientations(), Asymmetry(), Asymmetry(Orientations(5)), Inverted()]
    features = read_features(sources, aligned.crop[None], aligned.landmarks[None], 1)
    for source in sources:
        np.testing.assert_array_equal(features[source], [source(aligned)])
