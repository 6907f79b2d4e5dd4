"""Generated media that tells its own time, so that a test knows exactly which frame or sample it was given.

A frame's top quarter is a row of black and white bars: its time in milliseconds, in binary. Below that lies a
colour, with a white mark at the bottom left that shows which way is up. The sound is a click on every second.
"""

from fractions import Fraction

import av
import numpy as np

BITS = 20
COLOUR = (200, 60, 40)
RATE_HZ = 48_000


def clock_image(time_s, width=160, height=96, colour=COLOUR):
    image = np.full((height, width, 3), colour, dtype=np.uint8)
    bits = (round(time_s * 1000) >> (np.arange(width) * BITS // width)) & 1
    image[: height // 4] = 255 * bits[None, :, None]
    image[-(height // 4) :, : width // 4] = 255
    return image


def read_clock(image):
    """The source time, in seconds, of an upright and uncropped RGB picture of any size."""
    height, width = image.shape[:2]
    bars = image[height // 8, ((np.arange(BITS) + 0.5) * width / BITS).astype(int)].mean(axis=-1) > 128
    return int(bars @ (1 << np.arange(BITS))) / 1000


def read_colour(image):
    return image[image.shape[0] // 2, image.shape[1] // 2].astype(int)


def clicks(duration_s, rate_hz=RATE_HZ):
    """Mono samples: a short burst that peaks on every whole second from 1 on."""
    times = np.arange(round(duration_s * rate_hz)) / rate_hz
    offsets = times - np.maximum(1, np.round(times))
    return (0.8 * np.exp(-((offsets / 0.002) ** 2)) * np.cos(2 * np.pi * 1000 * offsets)).astype(np.float32)


def read_clicks(samples, rate_hz):
    """Seconds at which the clicks in mono samples peak."""
    loud = np.flatnonzero(samples > 0.5 * samples.max())
    bursts = np.split(loud, np.flatnonzero(np.diff(loud) > rate_hz // 10) + 1)
    return [burst[samples[burst].argmax()] / rate_hz for burst in bursts]


def write_clock(
    path,
    duration_s=4,
    *,
    fps=25,
    times_s=None,
    size=(160, 96),
    colour=COLOUR,
    codec="libx264",
    options=None,
    start_s=0,
    sound=None,
    draw=None,
    pixel_format="yuv420p",
    prepare=None,
    container_options=None,
):
    """Write a video and return its path. The container follows the extension.

    `times_s` gives a variable rate; `start_s` shifts the container's timestamps and not the clock; `sound` names an
    audio codec; `draw(time_s)` replaces the picture; `prepare(stream)` may set anything else on the video stream.
    """
    times_s = np.arange(round(duration_s * fps)) / float(fps) if times_s is None else times_s
    if options is None and codec == "libx264":
        options = {"preset": "veryfast", "crf": "16", "x264-params": "keyint=25:scenecut=0:bframes=3:b-adapt=0"}
    with av.open(f"file:{path}", "w", container_options=container_options) as container:
        video = container.add_stream(codec, rate=Fraction(fps), options=options)
        video.width, video.height, video.pix_fmt = *size, pixel_format
        video.colorspace, video.color_range = 1, 1
        tick = Fraction(1, 1000) if np.ptp(np.diff(times_s, prepend=-1 / float(fps))) > 1e-6 else 1 / Fraction(fps)
        video.codec_context.time_base = tick
        if prepare:
            prepare(video)
        audio = sound and container.add_stream(sound, rate=RATE_HZ, layout="stereo")
        packets = []
        for time_s in times_s:
            image = draw(time_s) if draw else clock_image(time_s, *size, colour)
            frame = av.VideoFrame.from_ndarray(image, format="rgb24").reformat(
                format=pixel_format,
                dst_colorspace={1: "ITU709", 9: "BT2020"}.get(video.colorspace, "ITU601"),
                dst_color_range=video.color_range,
            )
            frame.pts, frame.time_base = round((time_s + start_s) / tick), tick
            packets += video.encode(frame)
        packets += video.encode(None)
        if audio:
            packets += encode_sound(audio, np.stack([clicks(times_s[-1] + 1 / float(fps))] * 2), start_s)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def write_song(path, samples, codec, *, rate_hz=RATE_HZ, layout="stereo", options=None):
    """`samples` is (channels, n)."""
    with av.open(f"file:{path}", "w") as container:
        container.mux(encode_sound(container.add_stream(codec, rate=rate_hz, layout=layout, options=options), samples))
    return path


def encode_sound(stream, samples, start_s=0):
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32), "fltp", stream.layout.name)
    frame.sample_rate, frame.time_base, frame.pts = stream.rate, Fraction(1, stream.rate), round(start_s * stream.rate)
    return [*stream.encode(frame), *stream.encode(None)]
