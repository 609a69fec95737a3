import zipfile

import openpyxl
import pytest
from datasets.trees import column, touch, write

from facegrove.datasets import load_dataset
from facegrove.errors import FacegroveError

CLEAN = "path,label,subject,split,fold\nimg/a.png,happy,007,train,1\nimg/é.png,sad,NA,test,2\nimg/c.png,sad,8,val,2\n"
EXPECTED = [
    ("img/a.png", "happy", "007", "train", "1"),
    ("img/é.png", "sad", "NA", "test", "2"),
    ("img/c.png", "sad", "8", "validation", "2"),
]


@pytest.fixture
def folder(tmp_path):
    touch(tmp_path / "img", "a.png", "é.png", "c.png")
    return tmp_path


def rows(path):
    dataset = load_dataset(path)
    assert all(source.is_file() for source in column(dataset, "source"))
    return [(sample.name, sample.label, sample.subject, sample.split, sample.fold) for sample in dataset.samples]


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title and empty rows": "Faces, by label; 2024\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "a heading of two lines": CLEAN.replace("path,", 'path,"Age\n(years)",').replace(".png,", ".png,30,"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    "other headings": CLEAN.replace("path,label,subject,split", "File Name,Emotion,participant_id,Usage"),
    "other spellings": CLEAN.replace("happy", "HAPPINESS").replace("train", "Training"),
    "floats": CLEAN.replace(",8,", ",8.0,").replace(",2\n", ",2.0\n"),
    "backslashes": CLEAN.replace("img/", ".\\img\\"),
    "another computer": CLEAN.replace("img/", "C:\\Users\\me\\faces\\img\\"),
    "from the folder above": CLEAN.replace("img/", "faces/img/"),
    "case and accents": CLEAN.replace("img/a.png", "IMG/A.PNG").replace("é", "e\u0301"),
    "listed twice": CLEAN + CLEAN,
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_manifest_reads_the_same_however_it_was_saved(folder, way):
    assert rows(write(folder / "faces.csv", SAVED_AS[way])) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_excel_s_unicode_text_is_refused_with_the_remedy(folder, encoding):
    with pytest.raises(FacegroveError, match="CSV UTF-8"):
        rows(write(folder / "faces.txt", "\ufeff" + SAVED_AS["tabs"], encoding))


def test_the_only_table_in_a_folder_without_classes_is_its_manifest(folder):
    write(folder / "faces.csv", CLEAN)
    touch(folder, "~$faces.xlsx")
    assert rows(folder) == EXPECTED


def test_a_set_is_shown_in_one_line(folder):
    assert repr(load_dataset(write(folder / "m.csv", CLEAN))) == "<Dataset: 3 images of happy, sad, read as manifest>"


def test_workbook(folder):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the shoot"])
    sheet = book.create_sheet("Faces")
    for row in [["Our faces"], [], *(line.split(",") for line in CLEAN.splitlines())]:
        sheet.append([None, *(int(cell) if cell in ("1", "2", "8") else cell for cell in row)])
    sheet.merge_cells("C5:C6")
    book.save(folder / "faces.xlsx")
    assert rows(folder / "faces.xlsx") == EXPECTED
    assert rows((folder / "faces.xlsx").rename(folder / "misnamed.xls")) == EXPECTED

    book.copy_worksheet(sheet)
    book.save(folder / "faces.xlsx")
    with pytest.raises(FacegroveError, match="several sheets"):
        load_dataset(folder / "faces.xlsx")


def test_open_document_with_merged_cells(folder):
    def tagged(tag, parts, attributes=""):
        return "".join(f"<{tag}{attributes}>{part}</{tag}>" for part in parts)

    cells = [[tagged("text:p", [cell]) for cell in line.split(",")] for line in CLEAN.splitlines()]
    lines = [tagged("table:table-cell", line, ' office:value-type="string"') for line in cells]
    sad = '<table:table-cell office:value-type="string"><text:p>sad</text:p></table:table-cell>'
    lines[2] = lines[2].replace(sad, sad.replace(" ", ' table:number-rows-spanned="2" ', 1))
    lines[3] = lines[3].replace(sad, "<table:covered-table-cell/>")
    rows_xml = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>' + tagged(
        "table:table-row", ['<table:table-cell table:number-columns-repeated="3"/>' + line for line in lines]
    )
    spaces = "".join(
        f' xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    sheet = tagged("table:table", [rows_xml], ' table:name="Faces"')
    with zipfile.ZipFile(folder / "faces.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "")
        book.writestr("content.xml", tagged("office:document-content", [sheet], spaces))
    assert rows(folder / "faces.ods") == EXPECTED


@pytest.mark.parametrize("days", [1e9, -1e20], ids=["overflow", "panic"])
def test_a_workbook_that_breaks_its_reader_is_refused(folder, days):
    book = openpyxl.Workbook()
    book.active.cell(1, 1, days).number_format = "[h]:mm:ss"
    book.save(folder / "faces.xlsx")
    with pytest.raises(FacegroveError, match="as a workbook"):
        load_dataset(folder / "faces.xlsx")


def test_rows_without_a_label_are_named_and_missing_files_stay(folder, caplog):
    touch(folder, "gone.png")  # A namesake, which must not stand in.
    dataset = load_dataset(write(folder / "m.csv", "path,label\nimg/a.png,sad\nimg/c.png,#N/A\nimg/gone.png,sad\n"))
    assert column(dataset, "name") == ["img/a.png", "img/gone.png"]
    assert "no label: line 3" in caplog.text


def test_names_that_differ_in_case_are_one(folder):
    text = "path,label,subject\nimg/a.png,Bored,ann\nimg/é.png,bored,Ann\nimg/c.png,bored,Ann\n"
    dataset = load_dataset(write(folder / "m.csv", text))
    assert (dataset.classes, column(dataset, "subject")) == (("bored",), ["Ann"] * 3)


def test_standard_names_fill_in_the_subject(tmp_path):
    touch(tmp_path, "KA.AN1.39.tiff", "KL.AN1.167.tiff")
    manifest = write(tmp_path / "m.csv", "path,label,subject\nKA.AN1.39.tiff,x,\nKL.AN1.167.tiff,y,mine\n")
    assert column(load_dataset(manifest), "subject") == ["KA", "mine"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header row"),
        ("img/a.png,happy\n", "no header row"),
        ("path,label\n", "no row with both"),
        ("file,image,label\na,b,c\n", "'file' and 'image' could each be the path"),
        (CLEAN.replace(".png", ".jpg"), "None of the files"),
        (CLEAN.replace("NA", ""), r"no subject for 1 of 3 images: line 3 \(img/é\.png\)"),
        (CLEAN.replace("val", "B"), "line 4: the split 'B'"),
        (CLEAN + CLEAN.replace("sad", "fear"), "disagree about most images: .* 'sad' on line 3 and 'fear' on line 7"),
        (CLEAN.replace("NA", "unknown"), "no subject for 1 of 3 images"),
        (CLEAN.replace("NA", "Doe, J"), "line 3: 6 cells"),
        (CLEAN.replace(",1\n", ',"1\n'), "line 2: the quotes do not pair up"),
        pytest.param(CLEAN.replace("NA", "x" * 140_000), "line 3: .* a cell is too long", id="long cell"),
        (CLEAN.replace("c.png", "c\0.png"), "line 4: a NUL byte"),
    ],
)
def test_unclear_manifests_name_the_cause(folder, text, message):
    with pytest.raises(FacegroveError, match=message):
        load_dataset(write(folder / "m.csv", text))


def test_files_that_cannot_be_decoded(folder):
    with pytest.raises(FacegroveError, match="Save it as UTF-8"):
        load_dataset(write(folder / "m.csv", CLEAN, "cp1252"))
    with pytest.raises(FacegroveError, match="as a workbook"):
        load_dataset(write(folder / "m.xlsx", CLEAN))
