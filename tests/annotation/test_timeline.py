import pickle

from facegrove.annotation.timeline import Timeline
from facegrove.recognition.predictions import Prediction


def timeline_of(frames):
    """Track 0 is happy for the first half and sad for the second. Track 1 is there for the last quarter."""
    timeline = Timeline(("happy", "sad"))
    for frame in range(frames):
        sad = float(frame >= frames / 2)
        tracks = range(1 + (frame >= 0.75 * frames))
        results = [Prediction(None, "ok", probabilities={"happy": 1 - sad, "sad": sad}, track=n) for n in tracks]
        timeline.add(results, 100 * frame / frames)
    return timeline


def test_each_track_is_drawn_where_it_was_seen():
    def shown(panel, time):
        return [area.get_paths()[0].contains_point((time, 0.5)) for area in panel.collections]

    first, second = timeline_of(5000).figure().axes
    assert [shown(first, time) for time in (49, 51)] == [[True, False], [False, True]]
    assert [shown(second, time) for time in (74, 76)] == [[False, False], [False, True]]


def test_a_longer_video_keeps_no_more():
    short, long = (len(pickle.dumps(dict(timeline_of(frames)._sums))) for frames in (1000, 10_000))
    assert long <= short


def test_a_single_frame_without_a_face_is_plotted():
    timeline = Timeline(("happy", "sad"))
    timeline.add([Prediction(None, "no_face")], 0)
    assert timeline.figure().get_suptitle() == "No face was found"


def test_a_gap_is_left_empty():
    timeline, face = Timeline(("happy",)), Prediction(None, "ok", probabilities={"happy": 1.0}, track=0)
    timeline.add([face], 0)
    timeline.add_gap(1)
    timeline.add([face], 5)
    outline = timeline.figure().axes[0].collections[0].get_paths()[0]
    assert [outline.contains_point((time, 0.5)) for time in (0.5, 3, 5.5)] == [True, False, True]


def test_covered_frames_have_a_band_of_their_own():
    timeline = Timeline(("happy",))
    timeline.add([Prediction(None, "ok", probabilities={"happy": 1.0}, track=0)], 0)
    timeline.add([Prediction(None, "covered", track=0)], 1)
    figure = timeline.figure()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["happy", "covered"]
    shown = [
        area.get_paths()[0].contains_point((time, 0.5)) for area in figure.axes[0].collections for time in (0.5, 1.5)
    ]
    assert shown == [True, False, False, True]
