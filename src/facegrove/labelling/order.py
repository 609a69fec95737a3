"""Which faces to offer next: mostly those that the model is least sure of, and a random share to measure it on."""

import hashlib
import heapq
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from facegrove.labelling.photos import PhotoFace

RANDOM_EVERY = 5
RANDOM_AT_FIRST = 20  # A model that has seen only hard faces is too poor to say which others are.


class Suggestion(NamedTuple):
    label: str
    probability: float
    margin: float
    """How far the model's likeliest class lies above its next."""


def _random_number(name: str, purpose: str) -> float:
    """From 0 to 1. It stays with a photo's name, so that it need not be stored."""
    return int.from_bytes(hashlib.sha256(ascii((purpose, name)).encode()).digest()[:8]) / 2**64


@lru_cache(maxsize=100_000)
def shuffled_place(name: str) -> float:
    return _random_number(name, "order")


@lru_cache(maxsize=100_000)
def is_in_random_share(name: str) -> bool:
    """These photos are offered in shuffled order and never for being hard, so those labelled are a fair test."""
    return _random_number(name, "share") < 1 / RANDOM_EVERY


def next_faces(
    waiting: Collection[PhotoFace], suggestions: Mapping[PhotoFace, Suggestion | None], done: int, count: int
) -> list[PhotoFace]:
    """`done` is the number of faces that the user has dealt with."""

    def place(face: PhotoFace) -> float:
        return shuffled_place(face.photo.name)

    def sureness(face: PhotoFace) -> float:
        return suggestion.margin if (suggestion := suggestions.get(face)) else 1 + place(face)

    random = heapq.nsmallest(count, (face for face in waiting if is_in_random_share(face.photo.name)), place)
    hard = heapq.nsmallest(count, (face for face in waiting if not is_in_random_share(face.photo.name)), sureness)
    chosen = []
    for turn in range(done + 1, done + 1 + min(count, len(waiting))):
        is_random_turn = turn <= RANDOM_AT_FIRST or turn % RANDOM_EVERY == 0
        chosen.append((random if random and (is_random_turn or not hard) else hard).pop(0))
    return chosen
