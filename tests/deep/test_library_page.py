import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "library.md"


def test_the_examples_run_and_learn(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(example, names)
    printed = dict(re.findall(r"^([\w ]+): ([\d.]+)$", capsys.readouterr().out, re.MULTILINE))
    assert float(printed["On pixels"]) > 0.95
    assert float(printed["Loaded again"]) == float(printed["With scanning"]) > 0.95
    assert names["mixed"].layer_scores_.min() > 0.95
