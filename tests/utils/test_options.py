import re
from pathlib import Path

import pytest
from evaluation.made_up import made_up_set, run_command, write_set

import facegrove
from facegrove import FacegroveError, load_dataset


def test_an_error_names_an_option_as_the_caller_types_it(tmp_path, capsys):
    data = write_set(made_up_set(), tmp_path)
    assert "--subject-pattern 'a b' finds no" in run_command(capsys, "inspect", data, "--subject-pattern", "a b")[2]
    with pytest.raises(FacegroveError, match=r"^subject_pattern='a b' finds no"):
        load_dataset(data, subject_pattern="a b")


def test_only_the_commands_spell_out_shell_options():
    package = Path(facegrove.__file__).parent
    for path in set(package.rglob("*.py")) - {*package.glob("cli/*"), package / "web/server.py"}:
        assert not re.findall(r'"[^"`#\n]* --(?!hash)[a-z]', path.read_text(encoding="utf-8")), path
