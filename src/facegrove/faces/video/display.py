"""Decoded frames as a player shows them."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from facegrove.faces.video.colours import to_rgb

if TYPE_CHECKING:
    from av import VideoFrame


class Display:
    def __init__(self) -> None:
        from av.video.reformatter import VideoReformatter

        self._reformatter = VideoReformatter()
        self._matrix: np.ndarray = np.eye(2)

    def note(self, frame: "VideoFrame") -> None:
        """See every frame, shown or not: a rotation that one of them states holds until the next key frame."""
        if stated := frame.side_data.get("DISPLAYMATRIX"):
            self._matrix = np.frombuffer(bytes(stated), np.int32).reshape(3, 3)[:2, :2]
        elif frame.key_frame:
            self._matrix = np.eye(2)

    def show(self, frame: "VideoFrame", pixel_shape: float) -> np.ndarray:
        image = to_rgb(frame, max(1, round(frame.width * pixel_shape)), self._reformatter)
        if frame.interlaced_frame:  # Its two fields show two moments, so one is kept.
            image = cv2.resize(image[::2], image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        is_transposed = abs(self._matrix[0, 1]) > abs(self._matrix[0, 0])
        if is_transposed:
            image = cv2.transpose(image)
        across, down = (self._matrix[::-1] if is_transposed else self._matrix).diagonal()
        for code, sign in (1, across), (0, down):
            if sign < 0:
                image = cv2.flip(image, code)
        return image
