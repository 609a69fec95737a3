from dataclasses import replace

import numpy as np
import pytest
from evaluation.made_up import made_up_set
from labelling.sessions import label, opened, settled, true_class, write_crops
from scenes import write_picture

from facegrove.faces.visibility.scope import Scope
from facegrove.labelling.learner import Learner
from facegrove.labelling.order import RANDOM_AT_FIRST, Suggestion, is_in_random_share, next_faces, shuffled_place
from facegrove.labelling.session import Choice
from facegrove.model import FaceModel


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
    for name in sorted(session.index.photos)[::4]:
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
    choices, (last, *faces) = [], sorted(session.waiting(), key=lambda face: is_in_random_share(face.photo.name))
    for number, face in enumerate(faces):
        text, is_wrong = true_class(face.photo.name), number % 8 == 0 and not is_in_random_share(face.photo.name)
        choices.append(Choice(face.key, "anger" if is_wrong else text, f"{text} {number % 6}"))
    session.choose(choices)
    score = settled(session).teaching.score
    assert len(score.correct) == sum(map(is_in_random_share, session.index.photos))
    assert score.by_person and score.correct.mean() > 0.8

    held_out_people = []

    class Watched(Learner):
        def _train_on(self, examples, rows):
            held_out = set(np.delete(people, rows))
            assert held_out.isdisjoint(people[rows])
            held_out_people.extend(held_out)
            return super()._train_on(examples, rows)

    faces = session.labelled()
    people = np.array([session.entry(face).person for face in faces])
    learner = Watched(session.learner.recipe)
    learner.score(learner.examples(faces, list(map(session.manifest.sample, faces))))
    assert len(held_out_people) == len(set(score.groups))

    session.choose([Choice(last.key, skipped=True)])  # With none waiting, no face is there for being hard.
    whole = settled(session).teaching.score
    assert (len(whole.correct), whole.is_sample, score.is_sample) == (89, False, True)


def test_people_whom_the_base_was_trained_on_are_not_scored(tmp_path, model_file):
    known = made_up_set().samples[0]
    write_picture(write_crops(tmp_path, 23) / "anger known.png", known.source)
    with opened(tmp_path, model_file, ["anger", "happy"]) as session:
        faces = sorted(session.waiting(), key=lambda face: face.photo.name)
        session.choose([Choice(face.key, true_class(face.photo.name), f"p{n % 6}") for n, face in enumerate(faces)])
        teaching = settled(session).teaching
    assert (teaching.trained_on, teaching.seen_by_base, len(teaching.score.correct)) == (24, 4, 20)


def test_faces_that_the_base_reads_stay_in_scope(tmp_path, model_file):
    scope = Scope(("profile",))
    replace(FaceModel.load(model_file), scope=scope).save(tmp_path / "base.fgv")
    with opened(write_crops(tmp_path, 6), tmp_path / "base.fgv", ["anger", "happy"]) as session:
        face, *others = session.waiting()
        face.prepared = replace(face.prepared, obstacles=np.array(["profile"]))
        assert session.learner.suggest(None, [face], session.classes) != [None]
        session.choose([Choice(face.key, true_class(face.photo.name)) for face in others])
        assert settled(session).teaching.model.scope == scope


def test_a_model_of_numbers_serves_as_a_base(tmp_path, target_model_file):
    with opened(write_crops(tmp_path, 21), target_model_file, ["anger", "happy"]) as session:
        assert set(suggested(session).values()) == {None}
        session.choose([Choice(face.key, true_class(face.photo.name)) for face in session.waiting()[1:]])
        [(name, text)] = suggested(session).items()
        assert text == true_class(name)
        assert session.save_model()[1].classes_ == ("anger", "happy")


def test_one_person_gives_no_score(session):
    session.add_classes(["anger", "happy"])
    session.choose([Choice(face.key, true_class(face.photo.name), "Ann") for face in session.waiting()])
    assert settled(session).teaching.model
    assert session.teaching.score is None
