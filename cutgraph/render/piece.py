"""Encoding one shot as a closed-GOP H.264 piece that joins to any other without re-encoding."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from cutgraph.errors import InputError
from cutgraph.media.frame import plane_arrays
from cutgraph.media.probe import probe
from cutgraph.media.reader import FrameReader
from cutgraph.render.boxes import draw_box, number_overlay
from cutgraph.render.camera import Camera
from cutgraph.render.framing import plan_framing, subject_boxes
from cutgraph.render.planes import fade
from cutgraph.render.recipes import PieceRecipe
from cutgraph.render.storyboard import save_tile
from cutgraph.render.subtitles import caption_overlay
from cutgraph.render.timing import paced_frames
from cutgraph.stop import raise_if_stopped

# The quickest preset searches little and uses no B-frames; a low CRF buys the quality back with bytes,
# and these cheap tools save a quarter of those bytes.
FINAL = {"preset": "ultrafast", "crf": "15", "x264-params": "cabac=1:8x8dct=1:deblock=0,0:subme=1:stitchable=1"}
DRAFT = {"preset": "ultrafast", "crf": "26", "x264-params": "stitchable=1"}
BT709_LIMITED = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709", "color_range": "tv"}
KEYFRAME_EVERY_S = 2


def write_piece(recipe: PieceRecipe, piece_path: Path, tile_path: Path) -> None:
    """Also saves the middle frame, for the storyboard."""
    canvas = recipe.canvas
    # a53cc: the source's closed captions would otherwise ride along inside the frames.
    options = (DRAFT if recipe.draft else FINAL) | BT709_LIMITED | {"a53cc": "0", "aspect": "1"}
    with av.open(piece_path, "w", "mp4") as container:
        stream = container.add_stream("libx264", canvas.frame_rate, options)
        stream.width, stream.height, stream.pix_fmt = canvas.width, canvas.height, "yuv420p"
        stream.codec_context.gop_size = max(1, round(KEYFRAME_EVERY_S * canvas.frame_rate))
        # Pieces run side by side instead, which wastes less and gives the same bytes on any number of cores.
        stream.codec_context.thread_count = 1
        for index, picture in enumerate(_pictures(recipe)):
            raise_if_stopped()
            if index == (recipe.frame_count - 1) // 2:
                save_tile(picture, tile_path)
            picture.pts, picture.time_base = index, 1 / canvas.frame_rate
            container.mux(stream.encode(picture))
        container.mux(stream.encode())


def _pictures(recipe: PieceRecipe) -> Iterator[av.VideoFrame]:
    source = probe(recipe.source)
    canvas, count, is_photo = recipe.canvas, recipe.frame_count, source.kind == "photo"
    if source.kind == "audio" or (not is_photo and recipe.source_start >= source.duration_s):
        raise InputError(f"{recipe.source}: has no picture at {recipe.source_start:g} s.")
    step_s = recipe.speed / float(canvas.frame_rate)
    times_s = recipe.source_start + step_s * np.arange(count)
    framing = plan_framing(recipe.crop, canvas, (source.width, source.height), times_s, is_photo=is_photo)
    camera = Camera(framing, canvas, (source.width, source.height))
    overlays = [(range(text.first_frame, text.end_frame), caption_overlay(text, canvas)) for text in recipe.captions]
    if recipe.drawn_number:
        overlays.append((range(count), number_overlay(recipe.drawn_number, canvas)))
    boxes = subject_boxes(recipe.crop.follow, times_s) if canvas.show_boxes and recipe.crop.follow else None

    with FrameReader(recipe.source) as reader:
        frames = reader.frames(recipe.source_start, recipe.source_end, draft=recipe.draft)
        for index, frame in enumerate(paced_frames(frames, recipe.source_start, recipe.source_end, step_s, count)):
            shown = [overlay for during, overlay in overlays if index in during]
            brightness = (count - index) / (recipe.fade_frames + 1)
            picture = camera.shoot(frame, index, writable=bool(shown) or brightness < 1)
            if boxes is not None:
                draw_box(plane_arrays(picture), boxes[index], framing.windows[index], framing.target)
            for overlay in shown:
                overlay.draw(plane_arrays(picture))
            if brightness < 1:
                fade(plane_arrays(picture), brightness)
            yield picture
