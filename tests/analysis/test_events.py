from pathlib import Path

import openpyxl
import pytest
from datasets.trees import write

from facegrove import FacegroveError
from facegrove.analysis.events.checks import event_notes, refuse_milliseconds
from facegrove.analysis.events.schedule import baseline_type, read_schedule
from facegrove.analysis.events.table import read_events
from facegrove.analysis.recordings import find_recordings

HEADER = "onset,duration,trial_type"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def events(text):
    write(Path("events.csv"), text)
    return read_events(Path("events.csv"))


def schedule(videos, table=None):
    for video in videos:
        write(Path(video), "")
    if table:
        write(Path("events.csv"), table)
    return read_schedule(find_recordings(videos), table and Path("events.csv"))


def onsets(*arguments):
    return {recording.name: [event.onset for event in own] for recording, own in schedule(*arguments).items()}


def test_further_numbers_lose_their_decimal_commas_and_text_keeps_its_own():
    rows = events("onset;duration;rating;keys\n0,5;2;-1,5;1,2\n3;2;NA;1,2,3\n")
    assert [(row.cells["rating"], row.cells["keys"]) for row in rows] == [("-1.5", "1,2"), ("NA", "1,2,3")]


def test_row_names_from_r_are_named_as_the_cause():
    with pytest.raises(FacegroveError, match=r"line 2.*row\.names = FALSE"):
        events('"onset"\t"duration"\n"1"\t0\t2\n')


@pytest.mark.parametrize(
    "text",
    [
        "onset\tduration\ttrial_type\n1262.5\t2\tgo\n",
        "\ufeffMy study;;\r\n\r\nOnset (s);Duration (s);Trial Type\r\n1262,5;2;go\r\n;;\r\n",
        "onset_ms,duration [ms],condition\n1262500,2000,go\n",
        "start,end,trial_type\n21:02.5,0:21:04.5,go\n",
        f"{HEADER}\n# practice left out\n1262.5 s,2000ms, go \n{HEADER}\n",
        f'{HEADER}\n"1,262.5",2,go\n',
        "onset;duration;trial_type\n1.262,5;2,000;go\n",
        "onset;duration;trial_type\n1\xa0262,5;2;go\n",
    ],
)
def test_tables_as_people_save_them(text):
    assert [event[2:5] for event in events(text)] == [(1262.5, 2, "go")]


def test_a_workbook():
    book = openpyxl.Workbook()
    for row in HEADER.split(","), [1.5, 2, 7]:
        book.active.append(row)
    book.save("events.xlsx")
    assert [event[2:5] for event in read_events(Path("events.xlsx"))] == [(1.5, 2, "7")]


def test_missing_values_and_missing_trial_types():
    rows = events(f"{HEADER}\nn/a,1,a\n1,n/a,a\n1,0,n/a\n")
    assert [(event.span, event.trial_type) for event in rows] == [(None, "a"), (None, "a"), ((1, 1), None)]
    assert events("onset,duration\n1,2\n")[0].trial_type == "all"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,trial_type\n1,a\n", "onset and duration"),
        ("onset,trial_type\n1,a\n", "onset and duration"),
        (f"{HEADER}\n1,2,a\nsoon,2,a\n", "line 3: the onset is 'soon'"),
        (f"{HEADER}\n1,-2,a\n", "line 2: the event ends before"),
        (f"{HEADER}\n1,5,2,5,a\n", "line 2: 5 cells"),
        (f'{HEADER}\n500,2,a\n"1,500",2,a\n', "line 3: the comma"),
        ("onset_s,onset_ms,duration\n1,1000,2\n", "could each be the onset"),
    ],
)
def test_bad_tables_are_explained(text, message):
    with pytest.raises(FacegroveError, match=message):
        events(text)


@pytest.mark.parametrize(
    "name", ["007.mp4", "007", "7", "007.MP4", "in/007.mp4", "./in/007", "in\\007.mp4", "D:\\study\\raw\\007.mp4"]
)
def test_a_file_is_named_with_or_without_folder_and_suffix(name):
    assert onsets(["in/007.mp4", "in/b.mp4"], f"file,{HEADER}\n{name},1,2,a\n") == {"007.mp4": [1], "b.mp4": []}


def test_videos_of_one_name_are_told_apart_by_folder_or_participant():
    videos, expected = ["p1/cam.mp4", "p2/cam.mp4"], {"p1/cam.mp4": [2], "p2/cam.mp4": [1]}
    assert onsets(videos, f"file,{HEADER}\np2/cam,1,2,a\n/old/p1/cam.mp4,2,2,a\n") == expected
    assert onsets(videos, f"file,subject,{HEADER}\ncam.mp4,p2,1,2,a\ncam.mp4,P1,2,2,a\n") == expected
    assert onsets(videos, f"participant,{HEADER}\np2,1,2,a\np1,2,2,a\n") == expected
    with pytest.raises(FacegroveError, match=r"line 2: 'cam\.mp4' could be any of"):
        onsets(videos, f"file,{HEADER}\ncam.mp4,1,2,a\n")


def test_another_video_s_events_never_go_to_its_namesake(caplog):
    table = f"file,{HEADER}\np1/cam.mp4,1,2,a\np2/cam.mp4,2,2,a\n"
    with pytest.raises(FacegroveError, match=r"line 3: the file 'p2/cam\.mp4' is none"):
        onsets(["p1/cam.mp4"], table)
    write(Path("p2/cam.mp4"), "")
    assert onsets(["p1/cam.mp4"], table) == {"cam.mp4": [1]}
    assert "Left out 1 event" in caplog.text and "line 3" in caplog.text


def test_a_table_that_names_no_file_applies_to_all_and_says_so(caplog):
    assert onsets(["a.mp4", "b.mp4"], f"{HEADER}\n1,2,a\n") == {"a.mp4": [1], "b.mp4": [1]}
    assert "all 2 recordings" in caplog.text


def test_bids_tables_and_participants_are_found():
    tables = ["task-a_events.tsv", "sub-1/sub-1_task-a_run-1_events.tsv", "sub-1/sub-1_task-a_run-10_events.tsv"]
    for onset, name in enumerate(tables):
        write(Path(name), f"onset\tduration\tvideo\n{onset}\t1\tstimulus.mp4\n")
    write(Path("dataset_description.json"), "{}")
    names = [
        "sub-1/sub-1_task-a_run-1_video",
        "sub-1/sub-1_task-a_run-10",
        "sub-10/sub-10_task-a",
        "sub-2/beh/cam",
        "x",
    ]
    found = schedule([f"{name}.mp4" for name in names])
    assert [[event.onset for event in own] for own in found.values()] == [[1], [2], [0], [], []]
    assert [recording.participant for recording in found] == ["sub-1", "sub-1", "sub-10", "sub-2", "x.mp4"]


@pytest.mark.parametrize(("folder", "participants"), [("sub-01", ["sub-01"] * 2), ("sub-study", ["a.mp4", "b.mp4"])])
def test_a_folder_above_all_recordings_names_the_participant_only_by_number(folder, participants):
    assert [recording.participant for recording in schedule([f"{folder}/a.mp4", f"{folder}/b.mp4"])] == participants


def test_a_table_beside_the_videos_may_name_them():
    write(Path("events.tsv"), "file\tonset\tduration\nb\t1\t2\na\t3\t2\n")
    assert onsets(["a.mp4", "b.mp4"]) == {"a.mp4": [3], "b.mp4": [1]}


def test_a_column_can_name_the_participant_of_several_recordings():
    table = f"file,participant_id,{HEADER}\na,P01,1,2,x\nb,p1,1,2,x\n"
    assert [recording.participant for recording in schedule(["a.mp4", "b.mp4"], table)] == ["P01", "P01"]
    with pytest.raises(FacegroveError, match=r"line 4.*one participant"):
        schedule(["a.mp4", "b.mp4"], table + "b,p2,1,2,x\n")


def test_a_trial_type_has_one_spelling(caplog):
    found = schedule(["a.mp4"], f"{HEADER}\n1,2,Rest\n3,2,rest\n")
    assert [event.trial_type for own in found.values() for event in own] == ["Rest", "Rest"]
    assert baseline_type(found, "REST") == "Rest" and "line 3" in caplog.text
    with pytest.raises(FacegroveError, match="The trial types are Rest"):
        baseline_type(found, "fixation")


def test_milliseconds_are_refused_but_one_late_event_is_only_named():
    for rows, column in ("0,2,a\n2000,2,a\n4000,2,a", "onset"), ("0,n/a,a\n2,1500,a", "duration"):
        with pytest.raises(FacegroveError, match=f"line 3: the {column} .* milliseconds"):
            refuse_milliseconds(events(f"{HEADER}\n{rows}"), "a.mp4", 10)
    late = events(f"{HEADER}\n1,2,a\n3,7.05,a\n500,2,a\n9,2,a\n-3,2,a\n")
    refuse_milliseconds(late, "a.mp4", 10)
    outside, partly = event_notes(late, 10)
    assert "line 4, line 6: the event lies outside" in outside and "line 5: the event lies partly" in partly
