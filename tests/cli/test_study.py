import json
import re

import pytest
from evaluation.made_up import SMALL, made_up_set, run_command, write_set

from facegrove.recipes import RECIPES

QUICK = ("--recipe", "small", "--repeats", "2", "--crops")


@pytest.fixture
def bu3dfe(tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPES, "small", SMALL)
    codes = ("AN", "HA", "SA")
    return write_set(made_up_set(name=lambda n, label: f"F000{n}/F000{n}_{codes[label]}04WH_F2D.bmp"), tmp_path)


def test_the_table_compares_four_and_eight_learners_beside_the_published_ones(bu3dfe, capsys):
    status, printed, _ = run_command(capsys, "study", bu3dfe, *QUICK)
    assert status == 0
    assert re.findall(r"^ *(\d) +[\d.]+% .* s *$", printed, re.MULTILINE) == ["4", "8"]
    assert "57.98%" in printed
    assert "not by subject" in printed


def test_any_counts_can_be_asked_for(bu3dfe, capsys):
    results = json.loads(run_command(capsys, "study", bu3dfe, *QUICK, "--learners", "1, 3", "--json")[1])["learners"]
    assert list(results) == ["1", "3"]
    assert (results["3"]["protocol"], results["3"]["repeats"]["count"]) == ("paper", 2)


@pytest.mark.parametrize("learners", ["four", "4,0", ""])
def test_bad_counts_are_refused(bu3dfe, capsys, learners):
    status, _, messages = run_command(capsys, "study", bu3dfe, "--learners", learners)
    assert status == 2
    assert "learners" in messages
