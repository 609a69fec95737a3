import math
from types import SimpleNamespace

import pytest

from facegrove.faces.video.timestamps import timed


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([5, 6, 9, 9.5], [5, 6, 9, 9.5]),
        ([5, 6, 0, 1, 3], [5, 6, 7, 8, 10]),
        ([0, 1, 900, 3, 4], [0, 1, 2, 3, 4]),
        ([0, 1, -900, 3, 4], [0, 1, 2, 3, 4]),
        ([0, 1, 1, 2], [0, 1, 1.5, 2]),
        ([0, 0, 0], [0, 1, 2]),
        ([None, None, 2, None], [0, 1, 2, 3]),
    ],
)
def test_times_always_rise_and_sound_ones_are_kept(stamps, times):
    frames = (SimpleNamespace(frame=SimpleNamespace(time=stamp)) for stamp in stamps)
    assert [frame.time for frame in timed(frames, 1, math.inf)] == times
