"""Folders to label, and sessions that have caught up with them."""

import time
from contextlib import contextmanager

import numpy as np
from evaluation.made_up import CLASSES, SMALL, picture
from scenes import write_picture

from facegrove.labelling.learner import Learner
from facegrove.labelling.session import Choice, open_session
from facegrove.model import FaceModel


def write_crops(folder, count, classes=2):
    """Made-up crops, whose names begin with their class."""
    generator = np.random.default_rng(1)  # The base model's pictures come from seed 0.
    for number in range(count):
        write_picture(folder / f"{CLASSES[number % classes]}{number}.png", picture(number % classes, generator))
    return folder


def true_class(name):
    return next(label for label in CLASSES if name.startswith(label))


def settled(session, workers=None):
    session.trainer.wake()
    for worker in workers or session.workers:
        while worker.is_busy:
            time.sleep(0.01)
        assert not worker.problem
    return session


@contextmanager
def opened(path, model_file, classes=(), subject_pattern=None):
    learner = Learner(SMALL.starting_from(FaceModel.load(model_file)), n_jobs=1)
    with open_session(path, learner, subject_pattern) as session:
        if classes:
            session.add_classes(classes)
        yield settled(session, [session.reader])


def label(session, name, text, person="", face=0):
    chosen = sorted(session.index.photos[name].faces, key=lambda each: each.box)[face]
    with session.current():
        was = session.entry(chosen).label
    session.choose([Choice(chosen.key, text, person, was=was)])
    return chosen


def labels_by_photo(session):
    with session.current():
        return {face.photo.name: session.entry(face).label for face in session.labelled()}
