"""A table reads back as the samples that were written, in whichever usual way it was saved."""

import csv
import tempfile
from pathlib import Path

import openpyxl
from datasets.trees import touch
from hypothesis import given, settings
from hypothesis import strategies as st

from facegrove.datasets import load_dataset

seeded = settings(max_examples=60, deadline=None, derandomize=True, database=None)

HEADINGS = {
    "name": ["path", "File Name", "image_path"],
    "label": ["label", "Emotion"],
    "subject": ["subject", "Participant ID"],
    "split": ["split", "Usage"],
    "notes": ["notes", "", "Age, years", "a;b|c", "two\nlines", "file; label", "Rater, label, date"],
}
CELLS = {
    "name": st.text("aé笑1 ,;|'#\"", max_size=4).map("img/a{}.png".format),
    "label": st.sampled_from(["happy", "sad", "so, so", "笑", "1", 'a "grin"']),
    "subject": st.sampled_from(["008", "7", "NA", "Doe, J", "O'Neil", "1.5", "1e3"]),
    "split": st.sampled_from(["train", "validation", "test"]),
    "notes": st.text('a ,;|\t"\n', max_size=4),
}
TITLES = [[], [""], ["Our faces"], ["Faces, by label; 2024", ""], ['The "best" ones'], ["Images", "2024"]]


@st.composite
def tables(draw):
    """The rows to write, and the samples that they list."""
    records = draw(st.lists(st.fixed_dictionaries(CELLS), min_size=1, max_size=4, unique_by=lambda row: row["name"]))
    columns = draw(st.permutations(list(HEADINGS)))
    header = [draw(st.sampled_from(HEADINGS[column])) for column in columns]
    titles = draw(st.lists(st.sampled_from(TITLES), max_size=2))
    rows = [*titles, header, *([record[column] for column in columns] for record in records)]
    return rows, [(record["name"], record["label"], record["subject"], record["split"]) for record in records]


def assert_reads_back(path, samples):
    touch(path.parent, *(name for name, *_ in samples))
    assert [(it.name, it.label, it.subject, it.split) for it in load_dataset(path).samples] == samples


@seeded
@given(
    table=tables(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_text_tables(table, encoding, newline, **dialect):
    rows, samples = table
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "faces.csv")
        with path.open("w", encoding=encoding, newline=newline) as file:
            csv.writer(file, lineterminator="\n", **dialect).writerows(rows)
        assert_reads_back(path, samples)


@seeded
@given(tables(), st.integers(0, 2))
def test_workbooks(table, margin):
    rows, samples = table
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None] * margin + [int(cell) if cell in ("1", "7") else cell for cell in row])
    with tempfile.TemporaryDirectory() as folder:
        book.save(Path(folder, "faces.xlsx"))
        assert_reads_back(Path(folder, "faces.xlsx"), samples)
