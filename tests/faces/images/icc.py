"""Pictures in other colour spaces, with profiles made from the spaces' published primaries."""

import io
import struct

import numpy as np
from PIL import Image, ImageCms

# Red, green and blue as XYZ under D50.
PRIMARIES = {
    "sRGB": [(0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)],
    "Display P3": [(0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)],
    "Adobe RGB": [(0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)],
    "ProPhoto": [(0.7977, 0.2880, 0.0), (0.1352, 0.7119, 0.0), (0.0313, 0.0001, 0.8249)],
}
_WHITE = (0.9642, 1.0, 0.8249)


def _fixed(numbers):
    return b"".join(struct.pack(">i", round(65536 * number)) for number in numbers)


def profile(space, gamma):
    """A space of None is grey, and a gamma of None is sRGB's curve."""
    parameters = [gamma] if gamma else [2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045]
    curve = b"para" + bytes(4) + struct.pack(">HH", 0 if gamma else 3, 0) + _fixed(parameters)
    points = {"wtpt": _WHITE} | dict(zip(["rXYZ", "gXYZ", "bXYZ"], PRIMARIES.get(space, []), strict=False))
    tags = {name: b"XYZ " + bytes(4) + _fixed(point) for name, point in points.items()}
    tags |= {f"{channel}TRC": curve for channel in ("rgb" if space else "k")}
    table, end = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for name, content in tags.items():
        table += struct.pack(">4sII", name.encode(), end, len(content))
        end += len(content)
    kind = b"RGB " if space else b"GRAY"
    header = struct.pack(">I4xI4s4s4s12x4s28x12s48x", end, 0x04300000, b"mntr", kind, b"XYZ ", b"acsp", _fixed(_WHITE))
    return header + table + b"".join(tags.values())


def converted(pixels, icc):
    """The same colours, in the numbers of another space."""
    target = ImageCms.ImageCmsProfile(io.BytesIO(icc))
    mode = "L" if icc[16:20] == b"GRAY" else "RGB"
    image = ImageCms.profileToProfile(Image.fromarray(pixels), ImageCms.createProfile("sRGB"), target, outputMode=mode)
    return np.array(image)
