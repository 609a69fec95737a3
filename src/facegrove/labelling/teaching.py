"""The model, its suggestions and its score, as they follow the labels."""

from collections.abc import Callable, Sequence

from facegrove._utils.parallel import slices
from facegrove.datasets.table import Sample
from facegrove.labelling.learner import Examples, Learner, Score
from facegrove.labelling.order import Suggestion
from facegrove.labelling.photos import PhotoFace
from facegrove.model import FaceModel

_FACES_AT_ONCE = 256
_GROWTH_BETWEEN_SCORES = 1.25


class Teaching:
    """One thread calls the methods. Any may read the attributes."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._trained_with: object = None
        self._unscored: Examples | None = None
        self._suggested_by: object = None
        self.model: FaceModel | None = None
        self.trained_on = self.testable = self.seen_by_base = 0
        """Counts of faces. The last two make up those of the random share."""
        self.suggestions: dict[PhotoFace, Suggestion | None] = {}
        self.score: Score | None = None

    @property
    def is_scoring(self) -> bool:
        return self._unscored is not None

    def train(self, labelled: dict[PhotoFace, Sample], is_complete: bool) -> None:
        if (labelled, is_complete) == self._trained_with:
            return
        examples = self._learner.examples(list(labelled), list(labelled.values()), is_complete) if labelled else None
        self.model = self._learner.train(examples) if examples else None
        self._trained_with, self._unscored, self.trained_on = (labelled, is_complete), examples, len(labelled)
        self.testable = int(examples.is_tested.sum()) if examples else 0
        self.seen_by_base = int(examples.is_random.sum()) - self.testable if examples else 0
        if not self.model:
            self.score = None

    def suggest(self, faces: Sequence[PhotoFace], classes: Sequence[str]) -> None:
        is_current = self._suggested_by == (self.model, classes)
        suggestions = dict(self.suggestions) if is_current else {}
        lacking = [face for face in faces if face not in suggestions]
        for part in slices(len(lacking), _FACES_AT_ONCE):
            made = self._learner.suggest(self.model, lacking[part], classes)
            suggestions.update(zip(lacking[part], made, strict=True))
        self.suggestions, self._suggested_by = suggestions, (self.model, classes)

    def measure(self, has_news: Callable[[], bool], is_stopped: Callable[[], bool]) -> None:
        """It takes several trainings, so it gives way to new labels until the last score is far behind."""
        if self._unscored is None:
            return
        is_overdue = not self.score or self.trained_on >= _GROWTH_BETWEEN_SCORES * self.score.labelled

        def give_up() -> bool:
            return is_stopped() or (has_news() and not is_overdue)

        score = self._learner.score(self._unscored, give_up)
        if score or not give_up():
            self.score, self._unscored = score, None
