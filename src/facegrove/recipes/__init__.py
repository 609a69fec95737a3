"""Named settings for the one pipeline."""

from facegrove.recipes.named import DEFAULT, PAPER, RECIPES, get_recipe
from facegrove.recipes.recipe import Recipe

__all__ = ["DEFAULT", "PAPER", "RECIPES", "Recipe", "get_recipe"]
