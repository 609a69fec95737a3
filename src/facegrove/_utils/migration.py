"""Rewriting the description in a model file of format 1 as format 2. Its arrays stay as they are."""

import re
from typing import Any

_SCIKIT_LEARNS = re.compile("classes_|.*_in_|oob_.*_")
_RENAMED = {
    "Trees": ("forest", {"mixes": "leaf_values"}),
    "ForestWindows": ("forest_windows", {"trees": "forest"}),
    "LinearWindows": ("linear_windows", {}),
    "Layer": ("layer", {}),
    "Blend": ("blend", {}),
    "Pixels": ("pixels", {}),
    "Orientations": ("orientations", {}),
}


def from_format_1(node: Any) -> Any:
    """Format 1 held each object's attributes under its class's name."""
    if isinstance(node, list):
        return [from_format_1(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "class" in node:
        return _object(node["class"], from_format_1(node["state"]))
    node = {key: from_format_1(item) for key, item in node.items()}
    match node:
        case {"dict": [["recipe", recipe], ["classes", classes], ["model", model], ["training", training]]}:
            return _face_model(recipe, classes, model, training)
    return node


def _object(name: str, state: dict[str, Any]) -> dict[str, Any]:
    if name in _RENAMED:
        new_name, new_keys = _RENAMED[name]
        return {"type": new_name} | {new_keys.get(key, key): item for key, item in state.items()}
    if name == "Recipe":
        return state
    parameters = [[key, item] for key, item in state.items() if not key.endswith("_")]
    settings = {"type": "settings", "estimator": name, "parameters": {"dict": parameters}}
    if "n_features_in_" not in state:
        return settings
    attributes = [[key, item] for key, item in state.items() if _SCIKIT_LEARNS.fullmatch(key)]
    return {"type": "fitted", "settings": settings, "predictor": _predictor(state), "attributes": {"dict": attributes}}


def _predictor(state: dict[str, Any]) -> dict[str, Any]:
    def fields(name: str, *keys: str, **renamed: Any) -> dict[str, Any]:
        return {"type": name} | {key: state[f"{key}_"] for key in keys if f"{key}_" in state} | renamed

    if "trees_" in state:
        return state["trees_"]
    if "coefficients_" in state:
        return fields("logistic", "means", "coefficients", "intercept", importances=state["feature_importances_"])
    if "windows_" in state:
        return fields("scanner", "windows", "widths", "input_shape", "image_shape")
    if "layers_" in state:
        keys = "layers", "layer_scores", "class_shares", "target_median", "target_scale"
        return fields("cascade", *keys, n_features=state["n_features_in_"])
    scanner, cascade = state["scanner_"]["predictor"], state["cascade_"]["predictor"]
    return fields("deep_forest", scanners=[scanner], cascade=cascade, join_images=state["join_images"])


def _face_model(recipe: dict[str, Any], classes: Any, model: dict[str, Any], training: Any) -> dict[str, Any]:
    sources, settings = {"tuple": [recipe["channels"]]}, recipe["model"]
    if cascade := _parameters(settings)["cascade"]:
        cascade["parameters"]["dict"].append(["validation_fraction", None])  # As these recipes were fitted.
    fitted_cascade = _parameters(model["settings"])["cascade"]
    return {
        "type": "face_model",
        "sources": sources,
        "predictor": model["predictor"],
        "classes": classes,
        "balance": _parameters(fitted_cascade)["balance"] if fitted_cascade else 0.0,
        "recipe": {"type": "recipe", "name": recipe["name"], "sources": sources, "model": settings},
        "training": training,
    }


def _parameters(settings: dict[str, Any]) -> dict[str, Any]:
    return dict(settings["parameters"]["dict"])
