import av
import numpy as np
import pytest
import tifffile

from facegrove.faces.images import UnreadableImageError, read_image


@pytest.mark.parametrize(("suffix", "codec"), [(".mp3", "mp3"), (".M4A", "aac"), (".flac", "flac")])
def test_a_sound_file_has_no_video(tmp_path, suffix, codec):
    with av.open(path := tmp_path / f"a{suffix}", "w") as container:
        sound = container.add_stream(codec, rate=8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        container.mux([*sound.encode(silence), *sound.encode()])
    with pytest.raises(UnreadableImageError, match="it has no video"):
        read_image(path)


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("layout", [{}, {"bigtiff": True}, {"byteorder": ">", "tile": (16, 16)}], ids=str)
@pytest.mark.parametrize(
    ("channels", "dtype", "options", "kind"),
    [
        (3, "f4", {"photometric": "rgb"}, "3 channels of 32-bit floats"),
        (2, "u2", {"photometric": "minisblack", "extrasamples": [2]}, "2 channels of 16-bit integers"),
        (1, "f8", {"photometric": "minisblack"}, "1 channel of 64-bit floats"),
    ],
)
def test_a_rare_tiff_is_called_unsupported_unless_it_is_cut(tmp_path, layout, channels, dtype, options, kind):
    tifffile.imwrite(path := tmp_path / "a.tif", np.ones((32, 48, channels), dtype).squeeze(), **options, **layout)
    with pytest.raises(UnreadableImageError, match=f"{kind} is not supported"):
        read_image(path)
    whole = path.read_bytes()
    for length in *range(1, 300, 7), len(whole) - 1:
        path.write_bytes(whole[:length])
        with pytest.raises(UnreadableImageError, match="damaged or truncated"):
            read_image(path)
