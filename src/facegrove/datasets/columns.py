"""Each sample's value in a column that the user names."""

from facegrove.datasets.table import Dataset, Sample
from facegrove.datasets.tabular.headings import fitting_headings, has_column, heading_key
from facegrove.datasets.text import folded, some, spelling_key, usual_spellings
from facegrove.errors import FacegroveError

_FIELDS = {"label": "label", "subject": "subject", "split": "split", "fold": "fold", "set": "set_name"}


def column_values(dataset: Dataset, name: str) -> list[str | None]:
    """Give each sample's value in a manifest's column, or its label, subject, split, fold or set.

    Parameters
    ----------
    dataset : Dataset
    name : str
        A heading, in any case and with any separators.

    Returns
    -------
    list of str or None
        None for a blank cell, and for a sample whose set lacks the column. Values that differ only in case or spacing
        get their commonest spelling.
    """
    samples = dataset.samples
    fields = {key: field for key, field in _FIELDS.items() if any(getattr(sample, field) for sample in samples)}
    tables = dict.fromkeys(tuple(sample.columns) for sample in samples)
    found = {headings: [headings[index] for index in fitting_headings(headings, name)] for headings in tables}
    field = fields.get(heading_key(name))
    if not field and not any(found.values()):
        field = next((fields[key] for key in fields if key != "set" and has_column([name], key)), None)
    if field:
        return [getattr(sample, field) or None for sample in samples]
    if doubtful := next((headings for headings in found.values() if len(headings) > 1), None):
        raise FacegroveError(f"{name!r} could mean the column {' or '.join(map(repr, doubtful))}.")
    if not any(found.values()):
        known = dict.fromkeys([*fields, *(heading for headings in tables for heading in headings)])
        raise FacegroveError(f"There is no column {name!r}. The columns are {some(list(known), 40)}.")
    cells = [next(map(sample.columns.get, found[tuple(sample.columns)]), None) or "" for sample in samples]
    # The subjects' column, under whatever heading: 001 of one set is not 001 of another.
    if any(cells) and all(_is_subject(cell, sample) for cell, sample in zip(cells, samples, strict=True) if cell):
        return [sample.subject for sample in samples]
    spellings = usual_spellings(cells, folded)
    return [spellings[cell] or None for cell in cells]


def _is_subject(cell: str, sample: Sample) -> bool:
    return spelling_key(cell) == spelling_key((sample.subject or "").rpartition("/")[2])
