"""The recipes that have a name."""

from facegrove.deep.cascade.classifier import CascadeForestClassifier
from facegrove.deep.deep_forest import DeepForestClassifier
from facegrove.deep.linear.logistic import LogisticLearner
from facegrove.deep.perceptron.learner import PerceptronLearner
from facegrove.deep.scanning.scanner import MultiGrainedScanner
from facegrove.errors import FacegroveError
from facegrove.features.activations import Activations
from facegrove.features.orientations import Asymmetry, Orientations
from facegrove.features.pixels import Pixels
from facegrove.forest.classifier import ForestClassifier
from facegrove.recipes.learners import LEAST_LEAF
from facegrove.recipes.recipe import Recipe

# scikit-learn's default penalty, on the cascade's 4,860 features.
_USUAL_LOGISTIC = LogisticLearner(C=4860)

# Faces of different people differ in many ways, so out-of-fold scores are sound, and no groups need be held out.
PAPER = Recipe(
    "paper",
    (Pixels(48),),
    DeepForestClassifier(
        MultiGrainedScanner((12, 17, 24), stride=2, pool_size=2, n_estimators=30, min_samples_leaf=10),
        CascadeForestClassifier(
            ("random", "random", "extra", _USUAL_LOGISTIC),
            n_estimators=500,
            cv=5,
            out_of_bag=False,
            validation_fraction=None,
        ),
    ),
)


DEFAULT = Recipe(
    "default",
    (Orientations(), Asymmetry(), Activations()),
    DeepForestClassifier(
        MultiGrainedScanner((7, 11, 27), stride=4, kinds=("linear",), max_components=50, local_scores_until=4000),
        CascadeForestClassifier(
            (
                ForestClassifier(250, kind="random", min_weight_fraction_leaf=LEAST_LEAF, class_weight="balanced"),
                ForestClassifier(250, kind="extra", min_weight_fraction_leaf=LEAST_LEAF, class_weight="balanced"),
                LogisticLearner(C=10, class_weight="balanced"),
                PerceptronLearner(192),
            ),
            n_estimators=250,
            out_of_bag=True,
            calibrated=True,
            validation_fraction=None,
            tol=0.005,
            patience=1,
        ),
        join_images=False,
    ),
)

RECIPES = {"default": DEFAULT, "paper": PAPER}


def get_recipe(recipe: str | Recipe) -> Recipe:
    """Look up a recipe.

    Parameters
    ----------
    recipe : {"default", "paper"} or Recipe

    Returns
    -------
    Recipe
    """
    if isinstance(recipe, Recipe):
        return recipe
    if recipe not in RECIPES:
        raise FacegroveError(f"There is no recipe called {recipe!r}. Choose {' or '.join(RECIPES)}.")
    return RECIPES[recipe]
