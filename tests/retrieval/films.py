"""Small films whose shots and cuts are known."""

from itertools import accumulate

import numpy as np
from PIL import Image

from tests.media.clockwork import write_clock

FPS = 12
SIZE = (160, 96)
COLOURS = {
    "red": (210, 30, 30),
    "green": (30, 170, 50),
    "blue": (30, 50, 210),
    "orange": (245, 130, 20),
    "purple": (130, 30, 170),
    "yellow": (230, 220, 40),
}
ON_CUTS = "keyint=250:min-keyint=4:scenecut=40"
SPARSE = f"keyint={10 * FPS}:scenecut=0"
CAMERA = f"keyint={FPS}:scenecut=0"


def mottled(colour, seed):
    """A wide picture to pan over: the colour, with a pattern of its own."""
    width, height = SIZE
    blotches = np.random.default_rng(seed).integers(0, 255, (height // 6, width // 6), dtype=np.uint8)
    shade = np.asarray(Image.fromarray(blotches).resize((width, height), Image.Resampling.BICUBIC)) / 255
    return (np.multiply.outer(0.35 + 0.65 * shade, COLOURS[colour])).astype(np.uint8)


def write_film(path, shots, *, keyframes=ON_CUTS, pan_px_per_s=12, fade_s=0, seed=0, sound=None):
    """`shots` is a list of (colour name, seconds). Each one fades in from black over `fade_s`."""
    starts_s = [0, *accumulate(length_s for _, length_s in shots)]
    pictures = [mottled(colour, (seed, number)) for number, (colour, _) in enumerate(shots)]

    def draw(time_s):
        number = np.searchsorted(starts_s, time_s + 1e-6) - 1
        into_s = time_s - starts_s[number]
        light = min(1, max(into_s, 0) / fade_s) if fade_s else 1
        return (np.roll(pictures[number], round(into_s * pan_px_per_s), axis=1) * light).astype(np.uint8)

    options = {"preset": "veryfast", "threads": "1", "x264-params": keyframes}
    return write_clock(path, starts_s[-1], fps=FPS, size=SIZE, draw=draw, options=options, sound=sound)


def colour_of(image):
    hue = image.mean(axis=(0, 1))
    return max(COLOURS, key=lambda name: hue @ COLOURS[name] / np.linalg.norm(COLOURS[name]))


def snapshot(footage):
    """Everything about an index that must not depend on how it was made."""
    shots = [(s.file.hash, s.start_s, s.end_s, s.sample_s, s.take, s.measures, s.motion) for s in footage.shots]
    return shots, footage.vectors.tobytes()
