"""Figures from Ekundayo and Viriri's paper on deep forests for facial expression recognition."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    method: str
    accuracy: float
    protocol: str
    learners: int | None = None
    layers: int | None = None


def _paper_rows(images: int, four: tuple[float, int], eight: tuple[float, int], network: float) -> list[Published]:
    protocol = f"six classes, {images} peak images, 80/20 split, not stated to be by subject"
    forests = [
        Published(f"Deep forest, {learners} learners (Ekundayo and Viriri)", accuracy, protocol, learners, layers)
        for learners, (accuracy, layers) in ((4, four), (8, eight))
    ]
    return [*forests, Published("FERAtt, a CNN", network, "as quoted by Ekundayo and Viriri beside their 80/20 split")]


PUBLISHED: dict[str | None, list[Published]] = {
    "CK+": _paper_rows(309, four=(0.9322, 5), eight=(0.9322, 10), network=0.8667),
    "BU-3DFE": _paper_rows(600, four=(0.5798, 8), eight=(0.6553, 10), network=0.7522),
}
