import csv
import io

import pytest

from facegrove._utils.escaping import csv_text, printable


@pytest.mark.parametrize("name", ["très\u00a0content", "9.41\u202fAM.png", "a\u200cb", "笑\u3000顔", "C:\\faces"])
def test_real_spelling_is_printed_as_it_is(name):
    assert printable(name) == name


@pytest.mark.parametrize("escape", [r"\x1b", r"\n", r"\x9b", r"\u202e", r"\udcff", r"\uffff"])
def test_what_would_steer_a_terminal_is_spelled_out(escape):
    assert printable(f"a{escape.encode().decode('unicode_escape')}b") == f"a{escape}b"


def test_cells_come_back_as_text_and_never_as_formulas():
    text = csv_text([["=1+1", " @x", -1, "a\rb", 'c,"d"']])
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["'=1+1", "' @x", "-1", "a\rb", 'c,"d"']]
