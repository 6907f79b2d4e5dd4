"""Joining encoded pieces and the soundtrack into one MP4, packet by packet."""

import heapq
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
from av.stream import Stream

from cutgraph.media.probe import OUTPUT_MARK
from cutgraph.stop import raise_if_stopped

TimedPacket = tuple[Fraction, av.Packet]


def join(pieces: list[Path], soundtrack: Path, frame_rate: Fraction, output: Path) -> None:
    # A movie clock as fine as the samples lets the edit list hide AAC's priming and padding exactly.
    options = {"movflags": "+faststart", "movie_timescale": "48000"}
    with (
        av.open(pieces[0]) as first_piece,
        av.open(soundtrack) as sound,
        av.open(output, "w", "mp4", options) as montage,
    ):
        montage.metadata["comment"] = OUTPUT_MARK
        video = montage.add_stream_from_template(first_piece.streams.video[0])
        video.time_base = 1 / frame_rate
        audio = montage.add_stream_from_template(sound.streams.audio[0])
        streams = _picture_packets(pieces, frame_rate, video), _sound_packets(sound, audio)
        for _, packet in heapq.merge(*streams, key=lambda timed: timed[0]):
            raise_if_stopped()
            montage.mux(packet)


def _picture_packets(pieces: list[Path], frame_rate: Fraction, stream: Stream) -> Iterator[TimedPacket]:
    """Pieces have no B-frames, so the n-th packet is the n-th frame."""
    frame = 0
    for path in pieces:
        with av.open(path) as piece:
            for packet in piece.demux():
                if packet.size:
                    packet.stream, packet.time_base = stream, 1 / frame_rate
                    packet.pts, packet.dts, packet.duration = frame, frame, 1
                    yield frame / frame_rate, packet
                    frame += 1


def _sound_packets(sound: av.container.InputContainer, stream: Stream) -> Iterator[TimedPacket]:
    for packet in sound.demux():
        if packet.pts is not None:
            packet.stream = stream
            yield packet.pts * packet.time_base, packet
