"""Random surfaces for drawn occluders, as float RGB from 0 to 255."""

import cv2
import numpy as np

_COMMON_COLOURS = [(240, 240, 240), (215, 218, 222), (150, 195, 225), (185, 215, 230), (140, 200, 185), (22, 22, 26)]
_COMMON_COLOURS += [(45, 45, 52), (30, 40, 75), (125, 125, 130), (230, 180, 190)]


def noise(random: np.random.Generator, size: int, rows: int, columns: int | None = None) -> np.ndarray:
    """Smooth, with a spread of about 1 and this many bumps down and across."""
    coarse = random.standard_normal((rows, columns or rows), np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return (
        cv2.stackBlur(image, (2 * round(2 * sigma) + 1,) * 2) if sigma > 2 else cv2.GaussianBlur(image, (0, 0), sigma)
    )


def colour(random: np.random.Generator) -> np.ndarray:
    if random.random() < 0.6:
        return np.float32(random.choice(_COMMON_COLOURS) + random.normal(0, 7, 3))
    vivid = random.uniform(0, 255, 3)
    return np.float32(vivid + random.random() * (vivid.mean() - vivid))


def waves(random: np.random.Generator, size: int, angle: float, period: float, wobble: float) -> np.ndarray:
    """Rises from 0 to 1 once a period, along bent lines."""
    y, x = np.ogrid[:size, :size]
    along = np.float32(y * np.cos(angle)) + np.float32(x * np.sin(angle))
    bend = np.float32((x - size / 2) ** 2 * random.normal(0, 2 * wobble) / size)
    phase = (along + bend) / np.float32(period) + np.float32(wobble) * noise(random, size, 5)
    return phase - np.floor(phase)


def fabric(random: np.random.Generator, size: int, base: np.ndarray) -> np.ndarray:
    """Plain, or printed with stripes, checks, blots, shapes or letters."""
    surface = np.full((size, size, 3), base, np.float32)
    match random.choice(["plain", "stripes", "blots", "shapes", "letters"], p=[0.58, 0.1, 0.1, 0.14, 0.08]):
        case "stripes":
            angle, period = random.uniform(0, np.pi), size * random.uniform(0.02, 0.15)
            for turn in range(random.integers(1, 3)):
                stripes = waves(random, size, angle + turn * np.pi / 2, period, 0.2) < random.uniform(0.15, 0.6)
                surface[stripes] += random.uniform(0.4, 1) * (colour(random) - surface[stripes])
        case "blots":
            bumps = random.integers(8, 50)
            for _ in range(random.integers(1, 4)):
                surface[noise(random, size, bumps) > random.uniform(0, 1)] = colour(random)
        case "shapes":
            inks, radius = [colour(random).tolist() for _ in range(3)], size * random.uniform(0.01, 0.07)
            for index in range(int(min(300, random.uniform(0.05, 0.3) * (size / radius) ** 2))):
                centre, axes = random.integers(size, size=2).tolist(), np.int32(radius * random.uniform(0.4, 1.4, 2))
                cv2.ellipse(surface, centre, axes.tolist(), index * 37, 0, 360, inks[index % 3], index % 2 * 2 - 1)
        case "letters":
            ink = np.zeros((size, size), np.uint8)
            for _ in range(random.integers(1, 4)):
                text, corner = (
                    "".join(map(chr, random.integers(48, 91, 5))),
                    size * random.uniform((0.2, 0.5), (0.5, 0.9)),
                )
                cv2.putText(ink, text, np.int32(corner).tolist(), 0, size * random.uniform(0.002, 0.006), 255, 2)
            surface[ink > 127] = colour(random)
    return surface


def folds(random: np.random.Generator, size: int) -> np.ndarray:
    """Brightness about 0, from pleats, creases, a seam and the weave."""
    light = random.uniform(0, 0.03) * noise(random, size, size // random.integers(1, 5))
    if random.random() < 0.55:
        ramp = waves(random, size, random.normal(0, 0.15), size * random.uniform(0.04, 0.13), random.uniform(0.03, 0.3))
        light += random.normal(0, 0.25) * (ramp ** random.choice([1, 3, 8]) - 0.4)
    if random.random() < 0.6:
        bumps = noise(random, size, random.integers(4, 20), random.integers(3, 10))
        light += random.normal(0, 0.1) * (np.minimum(np.abs(bumps), 0.7) * 2 - 1 if random.random() < 0.5 else bumps)
    if random.random() < 0.3:
        light[:, int(size * random.normal(0.5, 0.03)) :] += random.normal(0, 0.15)
    return light


def relief(random: np.random.Generator, alpha: np.ndarray, radius: float) -> np.ndarray:
    """Brightness about 0 of a shape whose edges curve away over this radius, lit from some side."""
    height = blurred(alpha, radius)
    down, across = np.gradient(height)
    slope = np.float32(radius) * (random.normal(0, 0.5) * across + random.normal(0.3, 0.4) * down)
    return slope + random.uniform(0, 0.7) * (height - 0.9)
