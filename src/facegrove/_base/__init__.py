"""What all the estimators share: targets, folds and the checks of their input."""
