"""What the file names of the standard sets say."""

import re
from dataclasses import dataclass

_EXPRESSIONS = {
    "AN": "anger",
    "DI": "disgust",
    "FE": "fear",
    "AF": "fear",
    "HA": "happy",
    "SA": "sad",
    "SU": "surprise",
    "NE": "neutral",
}
_CODE = f"(?P<expression>{'|'.join(_EXPRESSIONS)})"
_NAMES = {
    "CK+": r"(?P<subject>S\d{3})_(?P<sequence>\d{3})_(?P<frame>\d{8})",
    "BU-3DFE": rf"(?P<subject>[FM]\d{{4}})_{_CODE}0(?P<intensity>[0-4])[A-Z]{{2}}(?P<texture>_F3D)?",
    "JAFFE": rf"(?P<subject>[A-Z]{{2}})[._-]{_CODE}\d[._-]\d{{1,3}}",
    "KDEF": rf"[AB](?P<subject>[FM]\d\d){_CODE}(?P<angle>FL|HL|S|HR|FR)",
    "FER2013": r"(?-i:Training|PublicTest|PrivateTest)_\d{4,}",
    "RAF-DB": r"(?:train|test)_\d{4,5}_aligned",
    "FER+": r"fer\d{7}",
}
# Copies add words around the name ("flipped_", " - Copy"), and must keep their subject.
_PATTERNS = {known_as: re.compile(rf"(?<![A-Z\d]){name}(?![A-Z\d])", re.I) for known_as, name in _NAMES.items()}
_ANY_PATTERN = re.compile(rf"(?<![A-Z\d])(?:{re.sub(r'P<[a-z]+>', ':', '|'.join(_NAMES.values()))})", re.I)


@dataclass(frozen=True)
class StandardName:
    """Each field is None where the name does not give it."""

    known_as: str | None = None
    subject: str | None = None
    expression: str | None = None
    sequence: str | None = None
    frame: str | None = None
    intensity: str | None = None
    angle: str | None = None
    texture: str | None = None

    @property
    def label(self) -> str | None:
        return _EXPRESSIONS.get(self.expression or "")


_UNKNOWN = StandardName()


def standard_name(file_name: str) -> StandardName:
    if _ANY_PATTERN.search(file_name):  # One search is quicker than seven, and most names are no set's.
        for known_as, pattern in _PATTERNS.items():
            if match := pattern.search(file_name):
                return StandardName(known_as, **{key: text.upper() for key, text in match.groupdict().items() if text})
    return _UNKNOWN
