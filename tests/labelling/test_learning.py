import numpy as np
import pytest
from labelling.sessions import label, opened, settled, true_class, write_crops

from facegrove.labelling.learner import Learner
from facegrove.labelling.order import RANDOM_AT_FIRST, Suggestion, is_in_random_share, next_faces, shuffled_place
from facegrove.labelling.session import Choice


@pytest.fixture
def session(tmp_path, model_file):
    with opened(write_crops(tmp_path, 90), model_file) as opened_session:
        yield opened_session


def suggested(session):
    suggestions = settled(session).teaching.suggestions
    return {face.photo.name: suggestions[face] and suggestions[face].label for face in session.waiting()}


def test_suggestions_come_from_the_base_model_and_then_from_the_labels_and_are_not_saved(session):
    assert set(suggested(session).values()) == {None}
    session.add_classes(["anger", "happy"])
    assert np.mean([true_class(name) == text for name, text in suggested(session).items()]) > 0.8
    assert not session.manifest.path.exists()
    for old in "anger", "happy":
        session.rename_class(old, f"my {old}")
    for name in sorted(session.names)[::4]:
        label(session, name, f"my {true_class(name)}")
    assert np.mean([f"my {true_class(name)}" == text for name, text in suggested(session).items()]) > 0.8


def test_the_first_faces_and_every_fifth_are_random_and_the_others_are_the_least_sure(session):
    faces = session.waiting()
    margins = dict(zip(faces, np.random.default_rng(0).random(len(faces)), strict=True))
    suggestions = {face: Suggestion("a", 1, margin) for face, margin in margins.items()}
    assert all(is_in_random_share(face.photo.name) for face in next_faces(faces, suggestions, 0, 10))
    order = next_faces(faces, suggestions, RANDOM_AT_FIRST, len(faces))
    assert set(order) == set(faces)
    assert [is_in_random_share(face.photo.name) for face in order[:10]] == [False, False, False, False, True] * 2
    places = [shuffled_place(face.photo.name) for face in order if is_in_random_share(face.photo.name)]
    hard = [margins[face] for face in order if not is_in_random_share(face.photo.name)]
    assert (places, hard) == (sorted(places), sorted(hard))


def test_the_score_is_of_the_random_share_by_models_that_never_saw_the_person(session):
    # Each person shows one class, and some faces outside the share get a wrong label.
    session.add_classes(["anger", "happy"])
    choices = []
    for number, face in enumerate(session.waiting()):
        text, is_wrong = true_class(face.photo.name), number % 8 == 0 and not is_in_random_share(face.photo.name)
        choices.append(Choice(face.key, "anger" if is_wrong else text, f"{text} {number % 6}"))
    session.choose(choices)
    score = settled(session).teaching.score
    assert len(score.correct) == sum(map(is_in_random_share, session.names))
    assert score.by_person and score.correct.mean() > 0.8

    held_out_people = []

    class Watched(Learner):
        def train(self, examples, held_out=None):
            assert set(people[held_out]).isdisjoint(people[~held_out])
            held_out_people.extend(set(people[held_out]))
            return super().train(examples, held_out)

    faces = session.labelled()
    people = np.array([session.entry(face).person for face in faces])
    learner = Watched(session.learner.recipe)
    learner.score(learner.examples(faces, list(map(session.manifest.sample, faces))))
    assert len(held_out_people) == len(set(score.groups))


def test_one_person_gives_no_score(session):
    session.add_classes(["anger", "happy"])
    session.choose([Choice(face.key, true_class(face.photo.name), "Ann") for face in session.waiting()])
    assert settled(session).teaching.model
    assert session.teaching.score is None
