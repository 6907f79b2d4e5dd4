"""Generated pictures and videos whose content is known exactly."""

from fractions import Fraction

import av
import cv2
import numpy as np

WIDTH, HEIGHT = 320, 180


def red_disc():
    """The picture that `transformers_reference.json` was made from."""
    y, x = np.mgrid[:240, :320]
    picture = np.dstack([x * 255 // 640, 120 + y // 2, 255 - y // 2]).astype(np.uint8)
    picture[(x - 200) ** 2 + (y - 110) ** 2 < 60**2] = (220, 30, 30)
    return picture


def landscape(seed):
    """A backdrop, larger than a frame, of soft colour and sharp shapes."""
    random = np.random.default_rng(seed)
    picture = cv2.resize(
        random.integers(50, 200, (5, 12, 3), dtype=np.uint8), (1000, 400), interpolation=cv2.INTER_CUBIC
    )
    for _ in range(260):
        corner = random.integers(0, (1000, 400))
        cv2.rectangle(picture, corner, corner + random.integers(6, 40, 2), random.integers(20, 240, 3).tolist(), -1)
    return picture


def filmed(backdrop, left=100, top=100):
    left, top = round(left), round(top)
    return backdrop[top : top + HEIGHT, left : left + WIDTH].copy()


def with_ball(frame, x, y=90):
    return cv2.circle(frame.copy(), (round(x), y), 22, (255, 255, 255), -1)


def write_video(path, frames, fps=30, times_s=None):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"preset": "ultrafast", "crf": "16"})
        stream.height, stream.width = frames[0].shape[:2]
        stream.time_base = stream.codec_context.time_base = Fraction(1, 6000)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels, dtype=np.uint8), "rgb24")
            frame.pts = round(6000 * (index / fps if times_s is None else times_s[index]))
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
