"""Read labelled faces as users have them. Every layout gives the same table of samples."""

from facegrove.datasets.classes import STANDARD_CLASSES, canonical_class
from facegrove.datasets.columns import column_values
from facegrove.datasets.combining import combine
from facegrove.datasets.loading import load_dataset
from facegrove.datasets.table import Dataset, Sample

__all__ = ["STANDARD_CLASSES", "Dataset", "Sample", "canonical_class", "column_values", "combine", "load_dataset"]
