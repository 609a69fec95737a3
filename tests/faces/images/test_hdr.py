import io

import numpy as np
import pytest
from faces.images.png import png_chunk
from PIL import Image

from facegrove.faces.images import read_image

PQ, HLG, SRGB, BT2020 = 16, 18, 13, 9
BT2020_FROM_BT709 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])


def as_hdr(pixels, curve):
    """With white at 203 nits, by ITU-R BT.2408."""
    nits = 203 * (pixels / 255) ** 2.4 @ BT2020_FROM_BT709.T
    if curve == PQ:
        power = (nits / 10_000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        scene = 12 * (nits / 1000) ** (1 / 1.2)
        signal = np.where(scene <= 1, scene**0.5 / 2, 0.17883277 * np.log(scene.clip(1) - 0.28466892) + 0.55991073)
    return np.rint(255 * signal).astype(np.uint8)


def tagged(pixels, kind, curve):
    file = io.BytesIO()
    tags = {"color_primaries": BT2020, "transfer_characteristics": curve, "save_nclx_profile": True}
    Image.fromarray(pixels).save(file, kind, quality=100, **tags if kind == "HEIF" else {})
    content = file.getvalue()
    if kind == "PNG":
        content = content[:33] + png_chunk(b"cICP", bytes([BT2020, curve, 0, 1])) + content[33:]
    elif kind == "AVIF":
        place = content.index(b"colrnclx") + 8
        content = content[:place] + bytes([0, BT2020, 0, curve]) + content[place + 4 :]
    return io.BytesIO(content)


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "PNG"])
@pytest.mark.parametrize("curve", [PQ, HLG])
def test_an_hdr_picture_looks_like_the_same_scene_without(portrait, kind, curve):
    odd = portrait[:239, :251]
    stored = as_hdr(odd, curve)
    assert np.abs(read_image(tagged(stored, kind, curve)).astype(int) - odd).mean() < 4
    assert np.abs(read_image(tagged(stored, kind, SRGB)).astype(int) - odd).mean() > 15
