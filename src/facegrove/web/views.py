"""A labelling session as the page sees it. Call these within `Session.current`."""

from collections import Counter
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from facegrove._utils.escaping import printable
from facegrove.evaluation.metrics import accuracy_interval
from facegrove.faces.visibility.obstacles import OBSTACLES
from facegrove.labelling.learner import LEAST_TESTED, Score
from facegrove.labelling.names import person_by_pattern
from facegrove.labelling.photos import PhotoFace
from facegrove.labelling.session import Session

_UPCOMING = 6
_MOST_PROBLEMS_NAMED = 50


def state_view(session: Session, shown: PhotoFace | None) -> dict[str, Any]:
    """`shown` is the face on the page, which another tab may have labelled."""
    upcoming = session.upcoming(_UPCOMING)  # First, since it drops photos that are gone.
    labelled, teaching = session.labelled(), session.teaching
    entries = list(map(session.entry, labelled))
    counts = Counter(entry.label for entry in entries)
    unusable = [photo for photo in session.index.photos.values() if photo.problem]
    return {
        "manifest": printable(str(session.manifest.path)),
        "classes": [{"name": name, "count": counts[name]} for name in session.classes],
        "people": sorted({entry.person for entry in entries} - {""}),
        "revision": session.manifest.revision,
        "photos": len(session.index.photos) + len(session.index.unread),
        "unread": len(session.index.unread),
        "is_reading": session.reader.is_busy,
        "unusable": len(unusable),
        "reasons": [printable(f"{photo.name}: {photo.problem}") for photo in islice(unusable, _MOST_PROBLEMS_NAMED)],
        "labelled": len(labelled),
        "skipped": len(session.skipped()),
        "waiting": len(session.waiting()),
        "upcoming": [photo_view(session, face) for face in upcoming],
        "shown": shown and photo_view(session, shown),
        "trained_on": teaching.trained_on if teaching.model else 0,
        "is_training": session.is_training,
        "problem": printable(session.reader.problem or session.trainer.problem),
        "is_scoring": teaching.is_scoring,
        "random": teaching.testable,
        "seen_by_base": teaching.seen_by_base,
        "least_random": LEAST_TESTED,
        "score": teaching.score and _score_view(teaching.score),
    }


def face_view(session: Session, face: PhotoFace) -> dict[str, Any]:
    suggestion = session.teaching.suggestions.get(face)
    is_alone = face.photo.main_faces == [face]  # A file's name cannot say which of several faces it means.
    return {
        "key": face.key,
        "photo": face.photo.name,
        "box": dict(zip(("x", "y", "width", "height"), face.box, strict=True)),
        **session.entry(face)._asdict(),
        "suggested_person": person_by_pattern(face.photo.name, session.subject_pattern) if is_alone else "",
        "skipped": session.is_skipped(face),
        "obstacle": ": ".join(OBSTACLES.get(face.obstacle, ())),
        "suggestion": suggestion._asdict() if suggestion and suggestion.label in session.classes else None,
    }


def photo_view(session: Session, face: PhotoFace) -> dict[str, Any]:
    """A face with all those of its photo, from the left."""
    photo = face.photo
    faces = [face_view(session, each) for each in sorted(photo.faces, key=lambda each: each.box)]
    return {"key": face.key, "width": photo.size[0], "height": photo.size[1], "is_crop": photo.is_crop, "faces": faces}


@lru_cache(maxsize=1)
def _score_view(score: Score) -> dict[str, Any]:
    return {
        "accuracy": score.correct.mean(),
        "interval": accuracy_interval(score.correct, score.groups, len(score.correct), seed=0),
        "faces": len(score.correct),
        "groups": len(np.unique(score.groups)),
        "by_person": score.by_person,
        "is_sample": score.is_sample,
    }
