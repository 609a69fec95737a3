"""HDR pictures, as cameras write in HEIF, shown as HDR video is."""

import re
from typing import BinaryIO, NamedTuple

from PIL import Image

from facegrove.faces.transfer_curves import HDR_CURVES

_HEADER_BYTES = 16_384
_TAGS_BY_FORMAT = {"AVIF": rb"colrnclx\0(.)\0(.)", "PNG": rb"\0\0\0\x04cICP(.)(.)"}


class ColourTags(NamedTuple):
    primaries: int
    curve: int


def hdr_tags(image: Image.Image, file: BinaryIO | None) -> ColourTags | None:
    """Give None for an ordinary picture. Pillow does not pass on the tags of AVIF or PNG."""
    tags = None
    if profile := image.info.get("nclx_profile"):
        tags = ColourTags(profile["color_primaries"], profile["transfer_characteristics"])
    elif file and image.format in _TAGS_BY_FORMAT:
        file.seek(0)
        header = file.read(_HEADER_BYTES).partition(b"IDAT")[0]
        # Beside a gain map, the tags may describe another rendering than the one that is decoded.
        if b"tmap" not in header and (found := re.search(_TAGS_BY_FORMAT[image.format], header, re.DOTALL)):
            tags = ColourTags(*map(ord, found.groups()))
    return tags if tags and tags.curve in HDR_CURVES else None


def tone_mapped(image: Image.Image, tags: ColourTags) -> Image.Image:
    from av import VideoFrame
    from av.video.reformatter import VideoReformatter

    from facegrove.faces.video.colours import to_rgb

    frame = VideoFrame.from_image(image.convert("RGB"))
    frame.color_primaries, frame.color_trc = tags
    shown = Image.fromarray(to_rgb(frame, frame.width, VideoReformatter()))
    if image.has_transparency_data:
        shown.putalpha(image.convert("RGBA").getchannel("A"))
    return shown
