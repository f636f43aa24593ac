"""Video files, through PyAV. Opening lists the frames without decoding them, so that any one can be sought."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain

import av
import numpy as np
from av.container import InputContainer

from svdlab.core.arrays import Array
from svdlab.core.parallel import WORKERS
from svdlab.errors import InputError
from svdlab.formats.images.reading import HDR_TRANSFERS
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.video.clip import Clip, require_frames
from svdlab.formats.video.frames import COLOUR_TAGS, Colours, Converter, Frame
from svdlab.progress import Progress

KIND = "an MP4, MOV, WebM, MKV, AVI, MPEG or GIF video"
SUFFIXES = ".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".gif", ".mpg", ".mpeg", ".mts", ".m2ts", ".ts", ".3gp"

# FFmpeg also reads playlists, which would let a file name other files and hosts.
CONTAINED = {"format_whitelist": "mov,matroska,avi,gif,mpeg,mpegts,mpegvideo", "protocol_whitelist": "none"}

# Players take a clip with no colour tag for BT.709 from this size on.
HD_WIDTH, HD_HEIGHT = 1280, 720
UNTAGGED = 2


def open_video(source: Source, limits: Limits, progress: Progress) -> Clip:
    source.check(limits)
    with _opened(source, limits) as (container, stream):
        stamps, keys, end = _index(container, stream, source, limits, progress)
        tick, declared = float(stream.time_base or 0), _declared_end(container, stream)
        aspect = stream.sample_aspect_ratio or Fraction(1)
        if _stamps_mislead(container, stream):
            keys = keys[:1]
        tag, is_hd = stream.codec_context.colorspace, stream.width >= HD_WIDTH or stream.height >= HD_HEIGHT
    colours: Colours = next(
        (name for name, known in COLOUR_TAGS.items() if known == tag),
        "ITU709" if is_hd and tag == UNTAGGED else "ITU601",
    )
    film = _VideoFile(source, limits, stamps, keys, colours)
    if not (found := list(film.frames([0]))):
        raise InputError(f"No frame of {source.name} can be decoded: save it again, as H.264 in MP4.")
    first = found[0][1]
    height, width = first.raw.height, first.raw.width
    limits.check("frame_pixels", height * width, source.name)
    if first.turns % 2:
        height, width, aspect = width, height, 1 / aspect
    times = (np.append(stamps, end) - stamps[0]) * tick
    notes = []
    if declared > end * tick + max(2 * np.median(np.diff(times)), 0.1):
        notes.append(f"{source.name} is cut short: only {times[-1]:.1f} s of its {declared:.1f} s are there.")
    if first.raw.color_trc in HDR_TRANSFERS:
        notes.append(f"{source.name} is HDR, and is read without tone mapping, so the results look paler.")
    return Clip(source.name, height, width, times, keys, film.frames, colours, aspect, tuple(notes))


@dataclass(frozen=True, eq=False)
class _VideoFile:
    source: Source
    limits: Limits
    stamps: Array
    keys: Array
    colours: Colours

    def frames(self, indices: Sequence[int]) -> Iterator[tuple[int, Frame]]:
        converter, position, needed = Converter(self.colours), -1, set(self.stamps[indices].tolist())
        keys = self.keys[self.keys.searchsorted(indices, "right") - 1].tolist()
        with _opened(self.source, self.limits) as (container, stream):
            stream.thread_type, stream.codec_context.thread_count = "AUTO", WORKERS
            decoded = self._decoded(container, stream, needed)
            for wanted, key, next_key in zip(indices, keys, [*keys[1:], 0], strict=False):
                if wanted <= position:
                    continue
                # A decoder holds frames back until it has had later ones, which a key frame on its own does not need.
                is_alone = position + 1 < key == wanted < next_key - 1
                if key > position + 1:
                    decoded = self._sought(container, stream, needed, wanted, self.stamps[key] if is_alone else None)
                if found := next((pair for pair in decoded if pair[0] >= wanted), None):
                    position, raw = found
                    if position <= indices[-1] or len(indices) == 1:
                        yield position, Frame(raw, converter, *_orientation(raw))

    def _sought(
        self, container: InputContainer, stream: av.VideoStream, needed: set[int], wanted: int, last: int | None
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Decode from the key frame before `wanted`, or if that misses it, from the one before.

        Encoders for live video refresh the picture gradually, so it is whole only some frames after a key frame.
        """
        for key in self.keys[self.keys <= wanted][::-1][:2]:
            container.seek(int(self.stamps[key]), stream=stream)
            decoded = self._decoded(container, stream, needed, last)
            if (first := next(decoded, None)) and first[0] <= wanted:
                break
        return chain([first] if first else [], decoded)

    def _decoded(
        self, container: InputContainer, stream: av.VideoStream, needed: set[int], last: int | None = None
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Decode from here on, to the end or to the packet with the stamp `last`."""
        counted, index = _stamps_mislead(container, stream), -1
        can_skip = not counted and stream.codec_context.name in ("h264", "hevc")  # a packet of AV1 holds several frames
        for packet in _packets(container, stream):
            # Frames that are not asked for, and on which no other depends, are not decoded.
            stream.codec_context.skip_frame = "NONREF" if can_skip and packet.pts not in needed else "DEFAULT"
            is_last, frames = last is not None and packet.pts == last, []
            with suppress(av.InvalidDataError):
                frames += stream.decode(packet)
                frames += stream.decode(None) if is_last else []
            for frame in frames:
                by_stamp = 0 if frame.pts is None or counted else self.stamps.searchsorted(frame.pts)
                if (index := max(index + 1, int(by_stamp))) < len(self.stamps):
                    yield index, frame
            if is_last:
                return


@contextmanager
def _opened(source: Source, limits: Limits) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    # Holds the decoder to the limit even where a header lies. Decoders pad their frames, hence the margin.
    bounded = {"max_pixels": str(min(2 * limits.frame_pixels + 100_000, 2**31 - 1))}
    with (
        source.parsing(KIND, "video"),
        source.open() as file,
        av.open(file, "r", options=bounded, container_options=CONTAINED, metadata_errors="ignore") as container,
    ):
        if not isinstance(stream := container.streams.best("video"), av.VideoStream):
            raise InputError(f"{source.name} holds no picture track: choose a video.")
        if not stream.width:
            raise InputError(
                f"{source.name} has frames that cannot be decoded, or far more than "
                f"{limits.frame_pixels:,} pixels each: save it again, as H.264 in MP4."
            )
        limits.check("frame_pixels", stream.width * stream.height, source.name)
        stream.codec_context.options = bounded
        yield container, stream


def _orientation(raw: av.VideoFrame) -> tuple[int, bool]:
    """Return the quarter turns that bring a frame upright, and whether it is then to be mirrored."""
    if (tag := raw.side_data.get("DISPLAYMATRIX")) is None:
        return 0, False
    a, b, _, c, d = np.frombuffer(bytes(tag), np.int32)[:5].astype(float)
    is_mirrored = a * d < b * c
    return round(np.arctan2(-b, -a if is_mirrored else a) / (np.pi / 2)) % 4, bool(is_mirrored)


def _stamps_mislead(container: InputContainer, stream: av.VideoStream) -> bool:
    """Tell whether frames must be counted from the start.

    AVI stamps them in the order of decoding, not of showing, and MPEG streams have no index to seek by.
    """
    kind = container.format.name
    return kind.startswith("mpeg") or (kind == "avi" and bool(stream.codec_context.has_b_frames))


def _packets(container: InputContainer, stream: av.VideoStream) -> Iterator["av.Packet[av.VideoStream]"]:
    for packet in container.demux(stream):
        if packet.size and (packet.pts is None or container.format.name == "avi"):
            packet.pts = packet.dts
        if not packet.is_corrupt:
            yield packet


def _index(
    container: InputContainer, stream: av.VideoStream, source: Source, limits: Limits, progress: Progress
) -> tuple[Array, Array, int]:
    """The frames' time stamps in order, the places of the key frames, and the stamp of the end."""
    limits.check("frames", stream.frames if container.format.name != "avi" else 0, source.name)
    rows: list[tuple[int, int, bool]] = []
    done = 0
    for packet in _packets(container, stream):
        stamp = packet.pts if packet.pts is not None or not rows else rows[-1][0] + rows[-1][1]
        if packet.size and stamp is not None and not packet.is_discard:
            rows.append((stamp, packet.duration or 0, packet.is_keyframe))
            limits.check("frames", len(rows), f"{source.name}, as far as it was read,")
            progress(done := done + packet.size, source.size)
    require_frames(len(rows), source.name)
    stamps, durations, is_key = np.array(sorted(rows)).T
    last = durations[-1] or max(int(np.median(np.diff(stamps))), 1)
    return stamps, np.union1d([0], np.flatnonzero(is_key)), int(stamps[-1] + last)


def _declared_end(container: InputContainer, stream: av.VideoStream) -> float:
    """Return the declared end in seconds. The container's own duration may be that of a longer sound track."""
    if container.format.name == "avi":
        return float(stream.frames * (stream.time_base or 0))
    if clock := stream.metadata.get("DURATION"):
        return sum(float(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))
    if stream.duration:
        return float(stream.duration * (stream.time_base or 0))
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0
