"""Drawing things over a face: some hide its mouth or eyes, and others only look as if they might."""

from collections.abc import Sequence

import cv2
import numpy as np
from materials import blurred, colour, fabric, folds, noise, relief, waves

from facegrove.faces.networks.landmarks import enclosing_square, eye_centres

_JAW = [234, 93, 132, 58, 172, 136, 150, 149, 176, 148, 152, 377, 400, 378, 379, 365, 397, 288, 361, 323, 454]
_LIPS = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146]
_EYES = [[33, 160, 158, 133, 153, 144], [362, 385, 387, 263, 373, 380]]
_DOWN_THE_NOSE = [168, 6, 197, 195, 5, 4, 2]
_CHEEKS_AND_BROW = [50, 280, 205, 425, 151, 195]


class Canvas:
    """A square picture of an upright face. Lengths are in sides of the face's square."""

    def __init__(self, image: np.ndarray, landmarks: np.ndarray, random: np.random.Generator) -> None:
        self.image, self.landmarks, self.random = image.astype(np.float32), landmarks, random
        self.size, self.side = len(image), float(enclosing_square(landmarks).side)
        self.mouth, self.eyes = landmarks[_LIPS].mean(axis=0), eye_centres(landmarks)
        self.skin = np.median(self._at(self.image, _CHEEKS_AND_BROW), axis=0)
        self._hidden = np.zeros(image.shape[:2], np.float32)

    def hidden_shares(self) -> tuple[float, float, float]:
        """Of the lips, and of each eye."""
        lips, left, right = (self._at(self._hidden, indexes).mean() for indexes in (_LIPS, *_EYES))
        return lips, left, right

    def mask(self, photo: np.ndarray, lowered: bool = False) -> None:
        """Surgical, cloth or moulded, worn over the nose, under it or, if lowered, on the chin."""
        random, points = self.random, self.landmarks
        first = random.integers(4, 6) if lowered else random.integers(0, 4)
        jaw = points[_JAW[first : len(_JAW) - first]]
        jaw = (
            self.mouth + (jaw - self.mouth) * random.uniform((0.75, 0.75), (1.25, 1.55)) + self._jitter(0.01, len(jaw))
        )
        top = points[17] + (0, 0.05 * self.side) if lowered else points[random.choice(_DOWN_THE_NOSE[1:])]
        sag = random.uniform(-0.05, 0.05) * self.side
        edge = [(top + jaw[-1]) / 2 + (0, sag), top, (top + jaw[0]) / 2 + (0, sag)]
        alpha = self._polygon([*jaw[:: random.choice([1, 1, 2])], *edge], smooth=random.random() < 0.7)
        base = self.skin if random.random() < 0.1 else colour(random)
        ends = [(jaw[0], points[127]), (jaw[-1], points[356]), (jaw[3], points[93]), (jaw[-4], points[323])]
        straps = self._lines([(start, end + 0.3 * (end - start)) for start, end in ends], random.uniform(0.005, 0.025))
        self._paste(straps, base if random.random() < 0.5 else colour(random))
        surface = self._stretched(photo) if random.random() < 0.08 else fabric(random, self.size, base)
        if random.random() < 0.15:  # A valve or a badge.
            centre, radius = np.int32(self.mouth + self._jitter(0.15)[0]), int(self.side * random.uniform(0.04, 0.1))
            cv2.circle(surface, centre.tolist(), radius, colour(random).tolist(), -1)
        if random.random() < 0.3:  # A hem.
            surface[blurred(alpha, self.side * random.uniform(0.01, 0.03)) < 0.9] = (base + colour(random)) / 2
        self._paste(alpha, self._as_cloth(surface, alpha), shadow=True)

    def scarf(self, lowered: bool = False) -> None:
        """A wrap up to the nose or, if lowered, the chin. Some also cover the forehead, as a veil does."""
        random = self.random
        x, y = self.landmarks[200 if lowered else random.choice(_DOWN_THE_NOSE)]
        across = np.linspace(-1, 1, 7) * self.side * random.uniform(0.5, 0.9)
        heights = y + np.abs(across) * random.normal(0, 0.2) + across * random.normal(0, 0.1)
        edge = np.column_stack([x + across, heights]) + self._jitter(0.012, 7)
        alpha = self._polygon([*edge, (edge[-1, 0], 2 * self.size), (edge[0, 0], 2 * self.size)])
        if random.random() < 0.35:
            alpha[: max(0, int(self.eyes[:, 1].min() - self.side * random.uniform(0.08, 0.25)))] = 1
        self._paste(alpha, self._as_cloth(fabric(random, self.size, colour(random)), alpha), shadow=True)

    def hand(self, target: np.ndarray, angle: float) -> None:
        """Fingers that point along `angle`, from a palm and a wrist."""
        random, side = self.random, self.side
        along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
        width, length = random.uniform(0.09, 0.14), random.uniform(0.2, 0.55)
        knuckles = target - along * side * length * random.uniform(-0.1, 0.7)
        skin = self.skin * random.uniform(0.75, 1.25) + random.normal(0, 4, 3)
        palm = self._lines([(knuckles - along * side * 0.1, knuckles - along * side * 0.3)], 4 * width)
        palm = np.maximum(palm, self._lines([(knuckles - along * side * 0.3, knuckles - along * side * 2)], 3 * width))
        fingers, gaps, fan = np.zeros_like(palm), np.zeros_like(palm), random.uniform(0, 0.13)
        for place in np.arange(4) - 1.5:
            root = knuckles + across * side * width * place
            tip = root + side * length * (1 - 0.12 * abs(place)) * (
                along + across * (fan * place + random.normal(0, 0.03))
            )
            finger = self._lines([(root, tip)], width * random.uniform(0.8, 1))
            gaps = np.maximum(gaps, blurred(finger, side * 0.012))
            fingers = np.maximum(fingers, finger)
        alpha = np.maximum(palm, fingers)
        creases = (1 - np.maximum(gaps, blurred(palm, side * 0.04))) * random.uniform(0.3, 1.3)
        light = relief(random, fingers, side * 0.025) * fingers * 0.6 + relief(random, alpha, side * 0.08) - creases
        self._paste(alpha, self._lit(skin, light + random.uniform(0, 0.05) * noise(random, self.size, 25)), shadow=True)

    def thing(self, target: np.ndarray, photo: np.ndarray) -> None:
        """A cup, phone, card, ball or lump, of any material or showing part of a photo."""
        random = self.random
        half = self.side * random.uniform((0.17, 0.12), (0.45, 0.4))
        if random.random() < 0.5:
            taper = random.uniform(0.6, 1)
            outline = np.array([(-1, -1), (1, -1), (taper, random.uniform(1, 2)), (-taper, random.uniform(1, 2))])
        else:
            turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
            outline = np.column_stack([np.cos(turns), np.sin(turns)]) * random.normal(
                1.15, 0.2 * random.random(), (12, 1)
            )
        tilt = cv2.getRotationMatrix2D((0, 0), random.normal(0, 20), 1)[:, :2]
        alpha = self._polygon(target + (outline * half) @ tilt, smooth=len(outline) > 4)
        surface = fabric(random, self.size, self.skin if random.random() < 0.25 else colour(random))
        if random.random() < 0.4:
            surface = self._stretched(photo)
        self._paste(alpha, self._lit(surface, relief(random, alpha, self.side * 0.08)), shadow=True)

    def glasses(self, opacity: float) -> None:
        random, (left, right) = self.random, self.eyes
        half = np.array([abs(right[0] - left[0]) * random.uniform(0.3, 0.48), self.side * random.uniform(0.06, 0.15)])
        turns, squareness = np.linspace(0, 2 * np.pi, 24), random.uniform(0.4, 1)
        circle = np.column_stack([np.cos(turns), np.sin(turns)])
        outline, drop = np.sign(circle) * np.abs(circle) ** squareness * half, half[1] * random.uniform(0, 0.35)
        rims = [eye + outline + (side * 0.1 * half[0], drop) for eye, side in ((left, -1), (right, 1))]
        lenses = np.maximum(*map(self._polygon, rims))
        is_dark = opacity > 0.5 and (opacity < 0.85 or random.random() < 0.8)  # Others are mirrored, or clear.
        tint = random.uniform(0, 255, 3) * random.uniform(0, 0.35) if is_dark else colour(random)
        glints = np.maximum(noise(random, self.size, random.integers(6, 25)) - random.uniform(0.3, 2.5), 0)
        self._paste(lenses * opacity, tint + (glints * random.uniform(0, 120))[..., np.newaxis])
        bars = [(rims[0][0], rims[1][12]), (rims[0][12], self.landmarks[127]), (rims[1][0], self.landmarks[356])]
        frame = self._lines([*rims, *bars], random.uniform(0.004, 0.035))
        self._paste(frame, colour(random) * random.choice([0.15, 0.15, 1]))

    def band(self, height: float) -> None:
        """A blindfold or a headset or, higher up, a hat."""
        random, (left, right) = self.random, self.eyes
        reach = (right - left) * random.uniform(0.3, 0.8)
        ends = np.array([left - reach, right + reach]) - (0, height * self.side) + self._jitter(0.015, 2)
        alpha = self._lines([ends], random.uniform(0.15, 0.36))
        self._paste(alpha, self._as_cloth(fabric(random, self.size, colour(random)), alpha), shadow=True)

    def beard(self) -> None:
        random, points = self.random, self.landmarks
        first = random.integers(0, 7)
        jaw = self.mouth + (points[_JAW[first : len(_JAW) - first]] - self.mouth) * (1, random.uniform(1, 1.6))
        alpha = self._polygon([*jaw, points[425], points[2], points[205]], smooth=True)
        lips = self._polygon(self.mouth + (points[_LIPS] - self.mouth) * random.uniform(1, 1.25))
        alpha = blurred(alpha, self.side * random.uniform(0.015, 0.04)) * (1 - blurred(lips, self.side * 0.008))
        self._hair(alpha * random.uniform(0.6, 1))

    def fringe(self) -> None:
        edge = self.eyes[:, 1].mean() - self.side * self.random.uniform(0.04, 0.14)
        ragged = np.arange(self.size)[:, np.newaxis] + 0.025 * self.side * noise(self.random, self.size, 2, 40)
        self._hair(np.clip((edge - ragged) / (0.04 * self.side), 0, 1).astype(np.float32))

    def shadow(self) -> None:
        random = self.random
        shade = waves(random, self.size, random.uniform(0, 2 * np.pi), self.size * random.uniform(0.3, 2), 0.08) < 0.5
        shade = blurred(shade.astype(np.float32), self.side * random.uniform(0.005, 0.08))
        self.image *= (1 - random.uniform(0.3, 0.75) * shade)[..., np.newaxis]

    def near(self, point: np.ndarray, spread: float) -> np.ndarray:
        return point + self._jitter(spread)[0]

    def _hair(self, alpha: np.ndarray) -> None:
        random = self.random
        strands = noise(random, self.size, self.size // random.integers(2, 12), self.size // 2)
        tone = random.choice([20, 30, 50, 90, 150, 200]) * np.float32([1, 0.9, 0.8]) ** random.uniform(0, 2.5)
        alpha = np.clip(alpha * (1 + 0.5 * strands * (1.1 - alpha)), 0, 1)
        self._paste(alpha, self._lit(tone, random.uniform(0.08, 0.3) * strands), hides=False)

    def _as_cloth(self, surface: np.ndarray, alpha: np.ndarray) -> np.ndarray:
        random = self.random
        if random.random() < 0.08:
            return surface
        light = folds(random, self.size) + relief(random, alpha, self.side * random.uniform(0.04, 0.15))
        if random.random() < 0.5:  # The face's own light, and the bulges of its nose and chin.
            own = blurred(self.image[..., 1].copy(), self.side * random.uniform(0.06, 0.12))
            light += random.uniform(0.2, 0.9) * (own / (self.skin[1] + 10) - 1)
        return self._lit(surface * random.uniform(0.6, 1.05), light)

    def _stretched(self, photo: np.ndarray) -> np.ndarray:
        return cv2.resize(photo, (self.size, self.size)).astype(np.float32)

    def _lit(self, surface: np.ndarray, light: np.ndarray) -> np.ndarray:
        """Even black has a sheen."""
        light = light + self.random.uniform(0, 0.1) * noise(self.random, self.size, 4)
        return surface + (surface + 25) * light[..., np.newaxis]

    def _paste(self, alpha: np.ndarray, surface: np.ndarray, shadow: bool = False, hides: bool = True) -> None:
        random = self.random
        if shadow:
            cast = np.roll(blurred(alpha, self.side * random.uniform(0.01, 0.04)), random.integers(-1, 5), axis=0)
            self.image *= cv2.cvtColor(1 - random.uniform(0, 0.6) * cast, cv2.COLOR_GRAY2RGB)
        if hides:
            self._hidden = np.maximum(self._hidden, alpha)
        alpha = cv2.cvtColor(blurred(alpha, random.uniform(0.4, 1.3)), cv2.COLOR_GRAY2RGB)
        self.image += alpha * (np.clip(surface, 0, 255) - self.image)

    def _polygon(self, points: Sequence, smooth: bool = False) -> np.ndarray:
        corners = np.array(points, float)
        for _ in range(2 * smooth):  # Chaikin's corner cutting.
            step = np.roll(corners, -1, axis=0) - corners
            corners = np.stack([corners + step / 4, corners + 3 * step / 4], axis=1).reshape(-1, 2)
        return cv2.fillPoly(np.zeros_like(self._hidden), [np.int32(corners.round())], 1)

    def _lines(self, lines: Sequence, width: float) -> np.ndarray:
        thickness = max(1, round(width * self.side))
        return cv2.polylines(np.zeros_like(self._hidden), [np.int32(line) for line in lines], False, 1, thickness)

    def _jitter(self, spread: float, count: int = 1) -> np.ndarray:
        return self.random.normal(0, spread * self.side, (count, 2))

    def _at(self, image: np.ndarray, indexes: list[int]) -> np.ndarray:
        x, y = np.clip(self.landmarks[indexes].round(), 0, self.size - 1).astype(int).T
        return image[y, x]
