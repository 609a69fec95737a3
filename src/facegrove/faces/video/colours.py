"""A video frame's colours as ordinary RGB bytes, whatever matrix, primaries and dynamic range it is tagged with."""

from functools import cache
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from facegrove.faces.transfer_curves import HDR_CURVES, HLG, PQ

if TYPE_CHECKING:
    from av import VideoFrame
    from av.video.reformatter import VideoReformatter

# The tags' numbers are those of ITU-T H.273.
_BT2020 = 9
_SCALER_MATRICES = (0, 1, 2, 4, 5, 6, 7, _BT2020)
_YCGCO, _CONSTANT_LUMINANCE, _ICTCP = 8, (10, 13), 14
_LINEAR = 8
_DECADES_BY_LOG_CURVE = {9: 2.0, 10: 2.5}

_GAMMA = 2.4
_REFERENCE_WHITE = 203.0  # In nits, by ITU-R BT.2408.
_WHITE_OVER_BRIGHT = 2.5  # A peak further above the bright parts of a scene is a highlight.
_SHOULDER = 0.8
_TOP = 65535

_D65 = 0.3127, 0.3290
_BT709_PRIMARIES = (0.64, 0.33), (0.30, 0.60), (0.15, 0.06)
_WIDE_PRIMARIES = {
    _BT2020: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
}
_RGB_FROM_YCGCO = np.array([[1.0, -1, 1], [1, 1, 0], [1, -1, -1]])
_ICTCP_FROM_LMS = {
    PQ: np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096,
    HLG: np.array([[2048, 2048, 0], [3625, -7465, 3840], [9500, -9212, -288]]) / 4096,
}
_LMS_FROM_BT2020 = np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096


def to_rgb(frame: "VideoFrame", width: int, reformatter: "VideoReformatter") -> np.ndarray:
    """Give the frame at this width, as a screen without HDR shows it."""
    matrix, curve, primaries = frame.colorspace, frame.color_trc, frame.color_primaries
    stand_in = None if matrix in _SCALER_MATRICES else "BT2020" if primaries == _BT2020 else "ITU709"

    def scaled(layout: str, **options: Any) -> np.ndarray:
        return reformatter.reformat(frame, width, format=layout, src_colorspace=stand_in, **options).to_ndarray()

    def components() -> np.ndarray:
        """Luma from 0 to 1, and two colour differences about 0."""
        planes = scaled(
            "yuv444p16le", dst_colorspace=stand_in, src_color_range=frame.color_range, dst_color_range="JPEG"
        )
        return np.asarray(planes, np.float32) / _TOP - np.array([0, 0.5, 0.5], np.float32)

    gamut = _to_bt709(primaries)
    if matrix == _YCGCO:
        signal = _as_words(cv2.transform(components(), _RGB_FROM_YCGCO))
    elif matrix == _ICTCP and curve in _ICTCP_FROM_LMS:
        signal = _as_words(cv2.transform(components(), np.linalg.inv(_ICTCP_FROM_LMS[curve])))
        gamut = _to_bt709(_BT2020) @ np.linalg.inv(_LMS_FROM_BT2020)
    elif matrix in _CONSTANT_LUMINANCE:
        signal = _from_constant_luminance(components())
    elif curve in (_LINEAR, *HDR_CURVES, *_DECADES_BY_LOG_CURVE) or primaries == _BT2020:
        signal = scaled("gbrp16le")
    else:
        return scaled("rgb24")
    light = _light(curve)
    if curve in HDR_CURVES:
        light = _tone_mapped(light, light[signal[::8, ::8].max(axis=2)])
    words: np.ndarray = cv2.transform(_as_words(light)[signal], gamut)
    return _encoding()[words]


def _as_words(values: np.ndarray) -> np.ndarray:
    return (values.clip(0, 1) * _TOP + 0.5).astype(np.uint16)


@cache
def _light(curve: int) -> np.ndarray:
    """The light for each 16-bit signal: in nits for HDR, and otherwise up to 1."""
    signal = np.linspace(0, 1, _TOP + 1)
    if curve == PQ:
        root = signal ** (32 / 2523)
        light = 10_000 * (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)
    elif curve == HLG:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        light = 1000 * scene**1.2
    elif curve in _DECADES_BY_LOG_CURVE:
        light = 10 ** (_DECADES_BY_LOG_CURVE[curve] * (signal - 1))
    else:
        light = signal if curve == _LINEAR else signal**_GAMMA
    return light.astype(np.float32)


def _tone_mapped(nits: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Keep the tones up to near white, and roll off the highlights. A scene graded brighter gets a higher white."""
    bright, peak = np.percentile(sample, (90, 99.9))
    white = max(_REFERENCE_WHITE, min(peak, _WHITE_OVER_BRIGHT * bright))
    light = nits / np.float32(white)
    excess = np.maximum(light - _SHOULDER, 0)
    return light - excess + excess / (1 + excess / (1 - _SHOULDER))


@cache
def _encoding() -> np.ndarray:
    return np.rint(255 * np.linspace(0, 1, _TOP + 1) ** (1 / _GAMMA)).astype(np.uint8)


@cache
def _to_bt709(primaries: int) -> np.ndarray:
    def to_xyz(corners: tuple[tuple[float, float], ...]) -> np.ndarray:
        *columns, white = np.array([(x / y, 1, (1 - x - y) / y) for x, y in (*corners, _D65)])
        unscaled = np.transpose(columns)
        return unscaled * np.linalg.solve(unscaled, white)

    return np.linalg.solve(to_xyz(_BT709_PRIMARIES), to_xyz(_WIDE_PRIMARIES.get(primaries, _BT709_PRIMARIES)))


def _from_constant_luminance(components: np.ndarray) -> np.ndarray:
    """By ITU-R BT.2020, where green follows from the others in linear light."""
    luma, to_blue, to_red = cv2.split(components)
    blue = luma + to_blue * np.where(to_blue < 0, np.float32(1.9404), np.float32(1.5816))
    red = luma + to_red * np.where(to_red < 0, np.float32(1.7184), np.float32(0.9936))
    luminance, red_light, blue_light = (part.clip(0, 1) ** _GAMMA for part in (luma, red, blue))
    green = ((luminance - 0.2627 * red_light - 0.0593 * blue_light) / 0.6780).clip(0, 1) ** (1 / _GAMMA)
    return _as_words(np.dstack([red, green, blue]))
