import numpy as np
import pytest
from scipy import stats

from facegrove.analysis.frames import Frames
from facegrove.analysis.labelling import STATUSES, row_type
from facegrove.analysis.participant import Choice
from facegrove.analysis.tables import condition_rows
from facegrove.recognition.outputs import Outputs


def frames_of(times, values, statuses=None, blinks=0):
    rows = np.zeros(len(times), row_type(Outputs(("happy",))))
    rows["time"], rows["values"][:, 0], rows["blink"] = times, values, blinks
    rows["status"] = [STATUSES.index(status) for status in statuses or ["ok"] * len(times)]
    rows["track"] = rows["face"] = np.where(rows["status"] == STATUSES.index("unreadable"), -1, 0)
    return Frames(rows, Choice([0], []))


@pytest.mark.parametrize("seed", range(4))
def test_means_equal_those_of_every_millisecond(seed):
    random = np.random.default_rng(seed)
    starts = np.cumsum(np.append(0, random.choice([8, 33, 200], 5000)))
    values, statuses = random.random(len(starts)), random.choice(["ok", "ok", "turned", "covered"], len(starts))
    frames = frames_of(starts / 1000, values, statuses.tolist())
    spans = np.sort(random.integers(-2000, starts[-1], (3, 2)))
    ticks = np.unique(np.concatenate([np.arange(*span) for span in spans]))
    shown = np.searchsorted(starts, ticks[ticks >= 0], "right") - 1
    usable = shown[statuses[shown] == "ok"]
    summary = frames.summary(map(tuple, spans / 1000))
    assert (summary.usable, summary.means[0]) == pytest.approx((len(usable) / len(ticks), values[usable].mean()))


def test_gaps_and_long_holes_are_not_usable():
    times, statuses = [0, 0.1, 0.2, 0.6, 0.7, 5, 5.1, np.nan], ["ok", "ok", "unreadable", *["ok"] * 4, "unreadable"]
    frames = frames_of(times, [1, 1, np.nan, 0, 0, 1, 1, np.nan], statuses)
    summary = frames.summary([(0, frames.seconds)])
    assert (frames.seconds, summary.frames, summary.usable, summary.means[0]) == pytest.approx((5.2, 6, 6 / 52, 2 / 3))
    assert frames.summary([(2, 3)])[:2] == (0, 0) and np.isnan(frames.summary([(2, 3)]).means).all()


def test_an_instant_takes_the_frame_on_screen_and_a_blink_falls_in_one_trial():
    frames = frames_of([0, 0.1, 0.2, 0.3], [0, 1, 2, 3], blinks=[-1, 0, 1, 0])
    for time, value in (0, 0), (0.1, 1), (0.25, 2), (0.1 + 0.2, 3):
        summary = frames.summary([(time, time)])
        assert (summary.frames, summary.usable, summary.means[0]) == pytest.approx((1, 1, value))
        assert summary.blink_rate is None
    first, second = frames.summary([(0, 0.25)]), frames.summary([(0.25, 0.4)])
    assert (first.blinks, first.blink_rate, second.blinks) == pytest.approx((1, 60 / 0.15, 0))


def test_each_participant_counts_once_in_a_condition():
    values = {"a": [0.1] * 9 + [None], "b": [0.4, 0.6], "c": [0.9], "d": [None]}
    trials = [{"trial_type": "x", "participant": who, "p": value} for who, own in values.items() for value in own]
    [row] = condition_rows([*trials, {"trial_type": None, "participant": "a", "p": 1}], ["p"])
    low, high = stats.ttest_1samp([0.1, 0.5, 0.9], 0).confidence_interval()
    assert list(row.values())[2:] == pytest.approx([3, 12, 0.5, low, high], abs=1e-6)
