"""HDR and wide-gamut video as natural SDR BT.709.

FFmpeg's scaler can do this, but spends seconds building its table for every new size. This table takes
milliseconds and is built once a process.
"""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc

from cutgraph.media.filters import filter_chain

WORKING_FORMAT = "gbrp10le"

_REFERENCE_WHITE_NITS = 203  # ITU-R BT.2408: white paper in an HDR picture
_PEAK_NITS = 1000
_KNEE = 0.4  # light below this share of reference white is left as it is
_DISPLAY_GAMMA = 2.4
_TABLE_STEPS = 33
_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593])
_TO_BT709: dict[int, list[list[float]]] = {
    ColorPrimaries.BT2020: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    ColorPrimaries.SMPTE432: [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0983]],
}


def is_hdr(picture: av.VideoFrame) -> bool:
    return picture.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


def needs_tone_mapping(picture: av.VideoFrame) -> bool:
    return is_hdr(picture) or picture.color_primaries in _TO_BT709


class ToneMapper:
    """Maps RGB pictures of one size and one kind of colour, in `WORKING_FORMAT`."""

    def __init__(self, like: av.VideoFrame) -> None:
        untagged = like.color_primaries == ColorPrimaries.UNSPECIFIED
        with TemporaryDirectory() as folder:  # the filter takes its table only from a file
            table = Path(folder, "table.cube")
            table.write_text(_cube_table(like.color_trc, ColorPrimaries.BT2020 if untagged else like.color_primaries))
            self._graph = filter_chain(like, "lut3d", file=str(table))

    def to_sdr(self, picture: av.VideoFrame) -> av.VideoFrame:
        self._graph.vpush(picture)
        return self._graph.vpull()


@cache
def _cube_table(transfer: int, primaries: int) -> str:
    steps = np.linspace(0, 1, _TABLE_STEPS)
    blue, green, red = np.meshgrid(steps, steps, steps, indexing="ij")
    signal = np.stack([red, green, blue], axis=-1).reshape(-1, 3)
    sdr = _sdr_signal(signal, transfer, primaries)
    return f"LUT_3D_SIZE {_TABLE_STEPS}\n" + "%.4f %.4f %.4f\n" * len(sdr) % tuple(sdr.ravel().tolist())


@cache
def grey_curve(transfer: int) -> np.ndarray:
    """What each 10-bit luma level of a grey becomes in 8 bits. Both are in limited range."""
    signal = ((np.arange(1024) - 64) / 876).clip(0, 1)
    sdr = _sdr_signal(np.stack([signal] * 3, axis=-1), transfer, ColorPrimaries.BT709)
    return np.round(16 + 219 * sdr[:, 0]).astype(np.uint8)


def _sdr_signal(signal: np.ndarray, transfer: int, primaries: int) -> np.ndarray:
    to_bt709 = np.array(_TO_BT709.get(primaries, np.eye(3)))
    if transfer in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67):
        nits = _pq_nits(signal) if transfer == ColorTrc.SMPTE2084 else _hlg_nits(signal)
        light = _roll_off_highlights((nits @ to_bt709.T).clip(0) / _REFERENCE_WHITE_NITS)
    else:
        light = signal**_DISPLAY_GAMMA @ to_bt709.T
    return light.clip(0, 1) ** (1 / _DISPLAY_GAMMA)


def _pq_nits(signal: np.ndarray) -> np.ndarray:
    """The EOTF of SMPTE ST 2084."""
    power = signal ** (1 / 78.84375)
    return 10_000 * ((power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)


def _hlg_nits(signal: np.ndarray) -> np.ndarray:
    """The EOTF of ITU-R BT.2100 on a 1000-nit display."""
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return _PEAK_NITS * scene * (scene @ _BT2020_LUMA)[..., None] ** 0.2


def _roll_off_highlights(light: np.ndarray) -> np.ndarray:
    """Bend everything from the knee to the peak into what is left of SDR's range, keeping each colour's hue."""
    brightest = light.max(axis=-1, keepdims=True).clip(_KNEE)
    excess = (brightest - _KNEE) / (1 - _KNEE)
    peak_excess = (_PEAK_NITS / _REFERENCE_WHITE_NITS - _KNEE) / (1 - _KNEE)
    bent = (excess * (1 + excess / peak_excess**2) / (1 + excess)).clip(max=1)
    return light * (_KNEE + (1 - _KNEE) * bent) / brightest
