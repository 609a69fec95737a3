"""Training examples for the detector: real faces, drawn on, degraded, and only then given to the landmark network."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from materials import blurred, colour, fabric, noise
from occluders import Canvas

from facegrove.faces.finding import Face, confirm_face, find_faces
from facegrove.faces.images import read_image
from facegrove.faces.locating import locate_faces
from facegrove.faces.networks.detection import near_detector
from facegrove.faces.networks.landmarks import enclosing_square, fit_landmarks
from facegrove.faces.squares import Square

_STUDIO_SIZE, _CROP_SIZE = 200, 112
_SEARCHED_PHOTOS, _SEARCHED_CROPS = 0.65, 0.2
_SURELY_HIDDEN, _SURELY_SEEN = 0.6, 0.25


class Source(NamedTuple):
    image: np.ndarray
    square: Square
    landmarks: np.ndarray | None
    """None for a face that is not to be drawn on."""
    label: str = "clear"


def london_rows(table: Path, held_out: bool) -> list[dict[str, str]]:
    """Every third person of each ethnicity is held out."""
    with table.open() as file:
        rows = list(csv.DictReader(file))
    people = [subject for _, subject in sorted({(row["ethnicity"], row["subject"]) for row in rows})]
    return [row for row in rows if (row["subject"] in people[::3]) == held_out]


def studio_source(path: Path, is_profile: bool) -> Source | None:
    image = read_image(path)
    if is_profile:  # Most are proposed, though few are then confirmed.
        image = Square.around(image).scaled(0.9).cut(image, _STUDIO_SIZE)
        proposals = near_detector.detect(image, Square.around(image))
        return next((Source(image, square, None, "profile") for square, _ in proposals), None)
    for face in find_faces(image, largest_only=True):
        view = face.square.scaled(1.65)
        landmarks = view.from_picture(face.landmarks) * _STUDIO_SIZE - 0.5
        return Source(view.cut(image, _STUDIO_SIZE, cv2.BORDER_REPLICATE), enclosing_square(landmarks), landmarks)
    return None


def crop_source(path: Path, label: str) -> Source | None:
    image = cv2.resize(read_image(path), (_CROP_SIZE, _CROP_SIZE), interpolation=cv2.INTER_CUBIC)
    [face] = locate_faces(image, crops=True).faces
    yaw = abs(face.pose.yaw) if face.pose else None
    if label == "clear" and yaw and yaw > 52:
        label = "profile"
    if label != "clear":
        return Source(image, face.square, None, label)
    if yaw is None or yaw > 44:
        return None
    return Source(image, face.square, face.landmarks if face.score > 0.99 and abs(face.pose.roll) < 25 else None)


def example(source: Source, photo: np.ndarray, random: np.random.Generator) -> tuple[Sequence[np.ndarray], str] | None:
    """The activations of a fit, and its class. None if the class is in doubt, or the face would not be found."""
    is_crop = len(source.image) == _CROP_SIZE
    image, label = _tinted(source.image, random) if is_crop else _relit(source.image, photo, random), source.label
    if source.landmarks is not None:
        canvas = Canvas(image, source.landmarks, random)
        _draw(canvas, photo, random)
        image, (lips, *eyes) = canvas.image, canvas.hidden_shares()
        if lips > _SURELY_HIDDEN:
            label = "hidden_mouth"
        elif min(eyes) > _SURELY_HIDDEN:
            label = "hidden_eyes"
        elif lips > _SURELY_SEEN or min(eyes) > 0.4 or max(eyes) > _SURELY_HIDDEN:
            return None
        if random.random() < 0.06:  # The frame ends above the mouth, or just below it.
            is_cut = random.random() < 0.5
            edge = source.landmarks[0 if is_cut else 17, 1] + canvas.side * random.uniform(0.02, 0.2) * (-1) ** is_cut
            image, label = image[: int(edge)], "hidden_mouth" if is_cut else label
    # A crop's face is blurred already, so what was drawn on it must lose as much detail.
    scale = random.uniform(0.3, 0.5) if is_crop else min(1, random.uniform(0.2, 1.3))
    image, square = _degraded(image, scale, random), source.square
    x, y = (np.array(square[:2]) + 0.5 + random.normal(0, 0.05 * square.side, 2)) * scale - 0.5
    square = Square(x, y, square.side * scale * random.uniform(0.88, 1.15), square.angle + random.normal(0, 0.12))
    if random.random() < 0.5:
        image, square = image[:, ::-1].copy(), square._replace(x=image.shape[1] - 1 - x, angle=-square.angle)
    if random.random() < (_SEARCHED_CROPS if is_crop else _SEARCHED_PHOTOS):
        tries = 3 if label == "hidden_mouth" else 1  # Or few of them would be found.
        faces = (_search(image, square, random) for _ in range(tries))
        return next(((face.activations, label) for face in faces if face), None)
    if label == "profile" and not is_crop and random.random() < 0.4:  # The search tries these too, and may keep one.
        square = square.turned(random.integers(1, 4))
    fit = fit_landmarks(image, enclosing_square(fit_landmarks(image, square).landmarks))
    return (fit.activations, label) if fit.logit > -3 else None


def _search(image: np.ndarray, square: Square, random: np.random.Generator) -> Face | None:
    """Fit as a search does. Above a mask it often settles too high, and takes the eyes for a mouth."""
    if random.random() < 0.5:
        view = Square.around(image).scaled(random.uniform(1.2, 2.2))
        return next((confirm_face(image, proposal) for proposal, _ in near_detector.detect(image, view)), None)
    higher = square._replace(y=square.y - square.side * random.uniform(0.05, 0.3))
    return confirm_face(image, higher.scaled(random.uniform(0.7, 1)))


def _draw(canvas: Canvas, photo: np.ndarray, random: np.random.Generator) -> None:
    def chance(share: float) -> bool:
        return random.random() < share

    if chance(0.08):
        canvas.beard()
    if chance(0.08):
        canvas.fringe()
    if chance(0.1):
        canvas.glasses(random.uniform(0, 0.22))
    if chance(0.06):
        canvas.band(random.uniform(0.27, 0.4))
    upward, between_eyes = random.normal(-np.pi / 2, 1.1), canvas.eyes.mean(axis=0)
    beside = canvas.mouth + canvas.side * np.array([random.choice([-0.5, 0.5]), random.uniform(-0.3, 0.3)])
    aside = beside if chance(0.6) else canvas.mouth + np.array([0, 0.42 * canvas.side])
    drawings = [
        (0.32, lambda: None),
        (0.24, lambda: canvas.mask(photo)),
        (0.04, canvas.scarf),
        (0.1, lambda: canvas.hand(canvas.near(canvas.mouth, 0.05), upward)),
        (0.06, lambda: canvas.thing(canvas.near(canvas.mouth, 0.05), photo)),
        (0.08, lambda: canvas.glasses(min(1, random.uniform(0.62, 1.1)))),
        (0.015, lambda: canvas.band(0)),
        (0.01, lambda: canvas.thing(between_eyes, photo)),
        (0.015, lambda: [canvas.hand(eye, random.normal(-np.pi / 2, 0.3)) for eye in canvas.eyes]),
        (0.02, lambda: canvas.mask(photo, lowered=True)),
        (0.02, lambda: canvas.scarf(lowered=True)),
        (0.05, lambda: canvas.hand(aside, random.normal(-np.pi / 2, 0.3))),
        (0.03, lambda: canvas.thing(aside, photo)),
    ]
    drawings[random.choice(len(drawings), p=[share for share, _ in drawings])][1]()
    if chance(0.15):
        canvas.shadow()


def _tinted(grey: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Give a grey face the colour of some skin, so that colour alone tells nothing."""
    gains = random.normal((1.18, 0.95, 0.8), 0.025) ** random.uniform(0.3, 1.6)
    return _by_channel(grey, lambda levels: levels * gains ** (1 - (levels / 255) ** 3))


def _relit(image: np.ndarray, photo: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Vary the studio's plain backdrop, even light and mostly pale skin."""
    size, lit = len(image), image.astype(np.float32)
    if random.random() < 0.35:
        lit = _by_channel(image, lambda levels: 255 * (levels / 255) ** random.uniform(1, 2) * random.uniform(0.5, 1))
    if random.random() < 0.7:
        is_backdrop = cv2.inRange(image, image[2, 2] - 14.0, image[2, 2] + 14.0)
        alpha = blurred(cv2.morphologyEx(is_backdrop, cv2.MORPH_OPEN, np.ones((9, 9))) / np.float32(255), 1.5)
        backdrop = cv2.resize(photo, (size, size)) if random.random() < 0.5 else fabric(random, size, colour(random))
        lit += alpha[..., np.newaxis] * (backdrop - lit)
    return lit * np.exp(random.uniform(0, 0.3) * noise(random, size, random.integers(2, 6)))[..., np.newaxis]


def _degraded(image: np.ndarray, scale: float, random: np.random.Generator) -> np.ndarray:
    image = cv2.resize(np.clip(image, 0, 255).astype(np.uint8), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if random.random() < 0.2:
        image = blurred(image, scale * random.uniform(0.8, 2.5))
    if random.random() < 0.6:
        gamma, gains = np.exp(random.normal(0, 0.3)), random.uniform(0.55, 1.3) * random.normal(1, 0.06, 3)
        haze = max(0, random.normal(0, 25))
        image = _by_channel(image, lambda levels: haze + (255 - haze) * gains * (levels / 255) ** gamma)
    if random.random() < 0.3:
        image = image + random.uniform(1, 7) * random.standard_normal((*image.shape[:2], 1), np.float32)
    image = np.clip(image, 0, 255).astype(np.uint8)
    if random.random() < 0.4:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if random.random() < 0.4:
        _, encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(35, 95))])
        image = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    return image


def _by_channel(image: np.ndarray, curve) -> np.ndarray:
    levels = np.repeat(np.arange(256.0)[:, np.newaxis], 3, axis=1)
    return cv2.LUT(image, curve(levels).astype(np.float32)[np.newaxis])
