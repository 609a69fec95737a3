"""Choose among BU-3DFE's intensities and KDEF's angles."""

import logging
from dataclasses import dataclass

from facegrove._utils.options import option
from facegrove.datasets.names import standard_name
from facegrove.datasets.options import UnsuitedOptionError
from facegrove.datasets.readers import coded
from facegrove.datasets.table import Dataset
from facegrove.datasets.text import Choice, choices, report_left_out
from facegrove.errors import FacegroveError


@dataclass(frozen=True)
class View:
    keyword: str
    known_as: str
    field: str
    """The field of a standard name that tells the views apart."""
    codes: tuple[str, ...]
    default: str
    default_code: str


INTENSITY = View("intensities", "BU-3DFE", "intensity", ("1", "2", "3", "4"), "peak", "4")
ANGLE = View("angles", "KDEF", "angle", ("FL", "HL", "S", "HR", "FR"), "frontal", "S")


def with_views(dataset: Dataset, view: View, asked: Choice | None) -> Dataset:
    if asked is None:
        # Class folders and manifests hold what their owner picked, so the default is not forced on them.
        if dataset.layout != coded.LAYOUT.format(view.known_as):
            return dataset
        asked = view.default
    wanted = _codes(view, asked)
    names = [standard_name(sample.file_name) for sample in dataset.samples]
    if all(name.known_as != view.known_as for name in names):
        raise UnsuitedOptionError(
            f"{option(view.keyword)} applies only to {view.known_as}, and no file here is named like its files.",
            view.keyword,
        )
    # BU-3DFE's neutral faces have the intensity 0, and stay.
    unwanted = [getattr(name, view.field) in set(view.codes) - wanted for name in names]
    pairs = list(zip(dataset.samples, unwanted, strict=True))
    why = f"of another {view.field} than {', '.join(sorted(wanted))} (see {option(view.keyword)})"
    report_left_out([sample.name for sample, out in pairs if out], why, level=logging.INFO)
    return dataset.with_samples(sample for sample, out in pairs if not out)


def _codes(view: View, asked: Choice) -> set[str]:
    meanings = {"ALL": view.codes, view.default.upper(): (view.default_code,)} | {code: (code,) for code in view.codes}
    words = [word.upper().lstrip("0") for word in choices(asked)]
    if not words or any(word not in meanings for word in words):
        raise FacegroveError(
            f"{option(view.keyword)} takes {view.default}, all, or some of {','.join(view.codes)}, not {asked!r}."
        )
    return {code for word in words for code in meanings[word]}
