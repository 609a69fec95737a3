"""Logistic and ridge regression, for layers and windows."""
