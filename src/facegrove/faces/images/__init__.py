"""Still pictures: listing them on disk, and reading them as upright RGB bytes."""

from facegrove.faces.images.listing import ANNOTATED_MARK, find_files, image_files, is_image_file, report_passed_over
from facegrove.faces.images.pixels import UnreadableImageError
from facegrove.faces.images.reading import (
    MAX_PIXELS,
    Box,
    ImageSource,
    check_not_empty,
    longer_side,
    path_of,
    read_image,
)

__all__ = [
    "ANNOTATED_MARK",
    "MAX_PIXELS",
    "Box",
    "ImageSource",
    "UnreadableImageError",
    "check_not_empty",
    "find_files",
    "image_files",
    "is_image_file",
    "longer_side",
    "path_of",
    "read_image",
    "report_passed_over",
]
