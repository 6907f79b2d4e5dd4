"""The little that the reader needs of FFmpeg's filter graphs."""

from collections.abc import Iterator
from fractions import Fraction

import av


def filter_chain(like: av.VideoFrame, name: str, **options: str) -> av.filter.Graph:
    """One filter, for pictures of this one's size, format and colour tags."""
    graph = av.filter.Graph()
    source = graph.add(
        "buffer",
        video_size=f"{like.width}x{like.height}",
        pix_fmt=like.format.name,
        time_base=str(like.time_base or Fraction(1, 1000)),
        colorspace=str(int(like.colorspace)),
        range=str(int(like.color_range)),
    )
    graph.link_nodes(source, graph.add(name, **options), graph.add("buffersink")).configure()
    return graph


def pull_ready(graph: av.filter.Graph) -> Iterator[av.VideoFrame]:
    while True:
        try:
            yield graph.vpull()
        except (av.BlockingIOError, av.EOFError):
            return
