"""Whatever a file holds, `load_dataset` gives a sound set or a FacegroveError."""

import io
import tempfile
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import openpyxl
import pytest
from datasets.trees import touch, write
from hypothesis import given, settings
from hypothesis import strategies as st

from facegrove.datasets import load_dataset
from facegrove.errors import FacegroveError

seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None)

MANIFEST = "path,label,subject,split,fold\nimg/a.png,happy,007,train,1\nimg/b.png,sad,NA,test,2\n"
FRAME = "S005/001/S005_001_00000011"
IMAGES = "img/a.png", "img/b.png", "raf/Image/aligned/train_00001_aligned.jpg", f"ck/images/{FRAME}.png"
IMAGES += "plus/FER2013Test/fer0000001.png", "net/Manually_Annotated_Images/1/a.jpg", "stored/1/a.png", "stored/2/b.png"
TEXT_FILES = {
    "m.csv": ("m.csv", MANIFEST),
    "m.tsv": ("m.tsv", MANIFEST.replace(",", "\t")),
    "boxes.csv": ("boxes.csv", "path,label,x,y,w,h,clip\nimg/a.png,sad,1,2,30,40,a\nimg/a.png,fear,50,2,30,40,a\n"),
    "plus/FER2013Test/label.csv": ("plus", 'fer0000001.png,"(0, 0, 48, 48)",9,1,0,0,0,0,0,0,0,0\n'),
    "net/training.csv": (
        "net",
        "subDirectory_filePath,face_x,face_y,face_width,face_height,expression\n1/a.jpg,1,1,9,9,3",
    ),
    "stored/labels.csv": ("stored", "image,label\na.png,happy\nb.png,sad\n"),
    "fer.csv": ("fer.csv", f"emotion,Usage,pixels\n3,Training,{'7 ' * 2304}\n"),
    "raf/EmoLabel/list_patition_label.txt": ("raf", "train_00001.jpg 5\ntest_0001.jpg 1\n"),
    f"ck/Emotion/{FRAME}_emotion.txt": ("ck", "   3.0000000e+00\n"),
}
PIECES = [
    *"\0\n\r\t ,;|\"'/\\.:-<>&\ufeff\x1a\x85\u2028é²",
    *("..", "//", "C:", "~", "nan", "inf", "1e999", "-1", "256", "#N/A", "path", "label", "pixels", "train_"),
    *("x" * 300, "9" * 5000, "a/" * 300, "x" * 140_000),
]
pieces = st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3)
edits = st.lists(st.tuples(st.integers(0, 9999), st.sampled_from([0, 0, 1, 3, 9, 10**6]), pieces), max_size=3)


def edited(content, changes):
    for place, length, piece in changes:
        start = place % (len(content) + 1)
        content = content[:start] + piece + content[start + length :]
    return content


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        # Deep enough that the search for nearby files stays inside it.
        (inner := Path(folder, "above", "beside", "own")).mkdir(parents=True)
        yield inner


def assert_sound_or_refused(path, **options):
    try:
        dataset = load_dataset(path, **options)
    except FacegroveError:
        return
    samples = dataset.samples
    assert len({sample.name for sample in samples}) == len(samples) > 0
    assert sorted(dataset.classes) == sorted({sample.label for sample in samples}) and all(dataset.classes)
    assert {sample.split for sample in samples} <= {"train", "validation", "test", None}
    for column in "subject", "split":
        assert len({getattr(sample, column) is None for sample in samples}) == 1
    for sample in samples:
        assert sample.source.shape == (48, 48) if dataset.layout == "FER2013 table" else "\0" not in str(sample.source)


@pytest.mark.parametrize("name", TEXT_FILES)
@seeded
@given(edits)
def test_damaged_text_files(name, changes):
    entry, text = TEXT_FILES[name]
    with scratch() as folder:
        touch(folder, *IMAGES, name)
        (folder / name).write_bytes(edited(text.encode(), changes))
        assert_sound_or_refused(folder / entry)


@pytest.fixture(scope="module")
def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for line in MANIFEST.splitlines():
        book.active.append(line.split(","))
    book.active.merge_cells("C2:C3")
    book.save(file)
    return file.getvalue()


@seeded
@given(edits)
def test_damaged_workbook_files(workbook, changes):
    with scratch() as folder:
        touch(folder, *IMAGES)
        (folder / "m.xlsx").write_bytes(edited(workbook, changes))
        assert_sound_or_refused(folder / "m.xlsx")


references = st.sampled_from(["A0", "A1", "C1", "C3", "H2", "A9", "A999", "XFD1", "A99999999999", "ZZZZZZZZ1", ""])


@seeded
@given(edits, st.dictionaries(st.sampled_from(["A1", "A3", "C2", "C3", "E3"]), references, max_size=2))
def test_damaged_sheets(workbook, changes, moves):
    with scratch() as folder:
        touch(folder, *IMAGES)
        with zipfile.ZipFile(io.BytesIO(workbook)) as sound, zipfile.ZipFile(folder / "m.xlsx", "w") as damaged:
            for name in sound.namelist():
                content = sound.read(name)
                if name.endswith("sheet1.xml"):
                    for old, new in moves.items():
                        content = content.replace(old.encode(), new.encode())
                    content = content if moves else edited(content, changes)
                damaged.writestr(name, content)
        assert_sound_or_refused(folder / "m.xlsx")


folder_names = st.sampled_from(
    [
        *("happy", "Happy ", "sad", "train", "test", "ann", "0", "7", " ", "\u3000", "\n", "[a]", "caf\udce9"),
        *("x" * 255, "m.csv", "S005", "001", "Emotion", "EmoLabel", "Image", "F0001", "AF01"),
        *("Dev", "Val", "clip_1", "part1", "images", "FER2013Train", "Joy", "1", "2"),
    ]
)
file_names = st.sampled_from(
    [
        *("1.png", " .png", "\udce9.jpg", "m.csv", "m.xlsx", "list_patition_label.txt", "train_00001_aligned.jpg"),
        *(f"{FRAME}.png", f"{FRAME}_emotion.txt", "S_emotion.txt", "Training_1234.jpg", "KA.AN1.39.tiff"),
        *("F0001_AN04WH_F2D.bmp", "F0001_AN01WH_F3D.bmp", "AF01ANS.JPG", "AF01ANFL.JPG"),
    ]
)
places = st.builds(lambda folders, name: Path(*folders, name), st.lists(folder_names, max_size=3), file_names)
words = st.sampled_from(["all", "six", "happy", "peak", "4", "S", "", ",", "\0", "0"]) | st.integers(0, 7)
choices = words | st.lists(words, max_size=2)
pattern_parts = [*"()[]*+?|^$.\\\0", r"\d", "(?P<subject>", "(?i)", "(?a)", "(?u)", "{99999999999}", "(" * 600, "(?<="]
options = st.fixed_dictionaries(
    {},
    optional={
        "classes": choices,
        "subject_pattern": st.lists(st.sampled_from(pattern_parts), max_size=4).map("".join),
        "subject_folders": st.sampled_from(["inner", "outer", "none", "x"]),
        "neutral": st.booleans(),
        "intensities": choices,
        "angles": choices,
    },
)


@seeded
@given(st.dictionaries(places, st.sampled_from([None, None, None, "itself", "..", "gone"]), max_size=6), st.data())
def test_odd_trees(links, data):
    with scratch() as outer:
        folder = outer / "in" / "set"
        folder.mkdir(parents=True)
        for place, link in links.items():
            with suppress(OSError):  # One entry's name may be another's folder.
                path = write(folder / place, "3")
                if link:
                    path.unlink()
                    path.symlink_to(path.name if link == "itself" else link)
        assert_sound_or_refused(folder)
        assert_sound_or_refused(data.draw(st.sampled_from([Path(), *links]).map(folder.joinpath)))


@pytest.mark.filterwarnings("ignore::FutureWarning")  # The re module's, about nested sets.
@seeded
@given(st.sampled_from(["happy/1.png", f"images/{FRAME}.png", "F0001_AN04WH_F2D.bmp", "AF01ANS.JPG"]), options)
def test_odd_options(image, options):
    with scratch() as folder:
        touch(folder, image)
        write(folder / f"Emotion/{FRAME}_emotion.txt", "3")
        assert_sound_or_refused(folder, **options)


@pytest.mark.parametrize("pattern", ["a{99999999999}", "(?a)(?u)", "(" * 600], ids=["count", "flags", "depth"])
def test_patterns_that_break_the_compiler_are_refused(tmp_path, pattern):
    touch(tmp_path, "happy/1.png")
    with pytest.raises(FacegroveError, match="not a regular expression"):
        load_dataset(tmp_path, subject_pattern=pattern)


def test_a_blank_class_folder_is_named(tmp_path):
    touch(tmp_path, "happy/1.png", " /2.png")
    with pytest.raises(FacegroveError, match=r"' /2\.png' .* blank"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("path", ["a\0b", "x" * 300, "~no such user/faces"], ids=["NUL", "long", "tilde"])
def test_impossible_paths_are_refused(path):
    with pytest.raises(FacegroveError):
        load_dataset(path)
