import io
import struct
import zipfile
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
from PIL import Image

from svdlab.core.yuv import Grid
from svdlab.errors import InputError, LimitError
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.video import by_clip, open_clip
from tests.filming import crossing, decoded, distance, encoded, picture

FRAMES, _ = crossing()
KINDS = {
    "h264.mp4": {"g": "8"},
    "open-groups.mp4": {"x264-params": "open-gop=1:keyint=8"},
    "gradual-refresh.mp4": {"x264-params": "intra-refresh=1:keyint=8:bframes=0"},
    "hd-colours.mp4": {"tag": 1},
    "ten-bits.mov": {"kind": "mov", "codec": "libx265", "layout": "yuv420p10le", "x265-params": "keyint=8:log-level=0"},
    "vp9.webm": {"kind": "webm", "codec": "libvpx-vp9", "g": "8", "deadline": "realtime"},
    "h264.mkv": {"kind": "matroska", "g": "8"},
    "h264.avi": {"kind": "avi", "g": "8"},
    "mpeg4.avi": {"kind": "avi", "codec": "mpeg4", "bf": "2"},
    "av1.mp4": {"codec": "libsvtav1", "g": "8", "preset": "12"},
    "mpeg2.mpg": {"kind": "mpeg", "codec": "mpeg2video", "bf": "2"},
    "h264.ts": {"kind": "mpegts", "g": "8"},
    "mjpeg.avi": {"kind": "avi", "codec": "mjpeg", "layout": "yuvj420p"},
}


def opened(content, name="clip.mp4", **options):
    return open_clip([Source(name, content)], **options)


def pixels_of(clip, indices=None):
    return np.stack([frame.rgb(clip.height, clip.width) for _, frame in clip.frames(indices or range(len(clip)))])


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_reads_in_order_and_by_seeking(name):
    # Run by root, SVT-AV1 gives its caller's thread real-time priority, which every later subprocess would inherit.
    with ThreadPoolExecutor(1) as thread:
        content = thread.submit(encoded, FRAMES, **KINDS[name]).result()
    clip, (expected, _) = opened(content, name), decoded(content)
    assert (len(clip), clip.width, clip.height, clip.notes) == (30, 160, 120, ())
    assert np.allclose(clip.times, np.arange(31) / 25)
    whole = pixels_of(clip)
    assert distance(whole, expected) < 1.5 and distance(whole, FRAMES) < 4
    for indices in [2, 3, 14, 16, 29], clip.keys.tolist(), *([index] for index in range(0, 30, 3)), range(7, 20):
        assert (pixels_of(clip, indices) == whole[indices]).all()


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_phones_rotation_is_applied(turns):
    clip = opened(encoded(np.rot90(FRAMES, -turns, (1, 2)), rotation=90 * turns))
    assert distance(pixels_of(clip), FRAMES) < 4
    ((_, frame),) = clip.frames([5])
    upright = frame.converter.of_vector(frame.vector(Grid(120, 160)), Grid(120, 160))
    assert distance(upright.rgb(120, 160), FRAMES[5]) < 4


@pytest.mark.parametrize("turns", [0, 1, 2, 3])
def test_a_mirrored_clip_is_shown_as_a_player_shows_it(turns):
    # PyAV's tag means: turn anticlockwise, and then mirror.
    stored = np.rot90(FRAMES[:, :, ::-1], -turns, (1, 2))
    assert distance(pixels_of(opened(encoded(stored, rotation=90 * turns, mirrored=True))), FRAMES) < 4


def test_a_tiff_stack_is_a_clip_of_its_own():
    stack = Source("a.tif", picture(FRAMES[0], "TIFF", save_all=True, append_images=map(Image.fromarray, FRAMES[1:5])))
    clip = open_clip([stack])
    assert (pixels_of(clip) == FRAMES[:5]).all() and not clip.is_photos
    assert len(by_clip([stack, Source("b.png", picture(FRAMES[0]))])) == 2


def test_deep_frames_share_one_scale():
    frames = np.tile(np.linspace(0, 1000, 160).astype(np.uint16), (4, 120, 1))
    frames[2, :30, :30] = 4000
    clip = open_clip([Source(f"{number}.png", picture(frame)) for number, frame in enumerate(frames)])
    lower = pixels_of(clip)[:, 60:]
    assert (lower == lower[0]).all() and 50 < lower.max() < 70
    assert "more than 8 bits" in clip.notes[0]


def test_animated_gifs_stay_apart():
    gif = picture(FRAMES[0], "GIF", save_all=True, append_images=[Image.fromarray(frame) for frame in FRAMES[1:4]])
    assert len(by_clip([Source(f"{number}.gif", gif) for number in range(3)])) == 3


def test_photos_may_be_as_large_as_any_picture():
    files, limits = [Source(f"{n}.png", picture(FRAMES[0])) for n in range(31)], Limits(frame_pixels=1000)
    assert open_clip(files[:30], limits=limits).is_photos
    with pytest.raises(LimitError):
        open_clip(files, limits=limits)


def test_a_gif_keeps_its_timing():
    rest = [Image.fromarray(frame) for frame in FRAMES[1:4]]
    clip = opened(picture(FRAMES[0], "GIF", save_all=True, append_images=rest, duration=[100, 300, 50, 200]), "a.gif")
    assert np.allclose(clip.times, [0, 0.1, 0.4, 0.45, 0.65]) and not clip.notes
    assert distance(pixels_of(clip), FRAMES[:4]) < 4


@pytest.mark.parametrize("name", ["h264.mkv", "mjpeg.avi"])
def test_a_cut_file_has_a_note(name):
    content = encoded(FRAMES, **KINDS[name])
    clip = opened(content[: len(content) * 2 // 3], name)
    assert "cut short" in clip.notes[0]
    assert 3 < len(pixels_of(clip)) == len(clip) < 30


def test_a_longer_sound_track_and_a_trimmed_start_are_no_damage():
    file = io.BytesIO()
    with av.open(io.BytesIO(encoded(FRAMES))) as whole, av.open(file, "w", format="mp4") as trimmed:
        video, sound = trimmed.add_stream_from_template(whole.streams.video[0]), trimmed.add_stream("aac", rate=8000)
        for packet in whole.demux():
            if packet.size:
                cut = 5 * packet.duration
                packet.stream, packet.pts, packet.dts = video, packet.pts - cut, packet.dts - cut
                trimmed.mux(packet)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 24_000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        trimmed.mux([*sound.encode(silence), *sound.encode()])
    clip = opened(file.getvalue())
    assert (len(clip), clip.notes) == (25, ())
    assert distance(pixels_of(clip), FRAMES[5:]) < 4


def test_pictures_come_in_natural_order_loose_or_zipped():
    files = [Source(f"f{index + 1}.png", picture(FRAMES[index])) for index in reversed(range(12))]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in [*files, Source("notes.txt", b"?"), Source(".DS_Store", b"?")]:
            archive.writestr(f"shots/{file.name}", file.content)
    assert (pixels_of(open_clip(files)) == FRAMES[:12]).all()
    clip = opened(packed.getvalue(), "shots.zip", fps=4)
    assert (pixels_of(clip) == FRAMES[:12]).all() and clip.times[-1] == 3
    assert "notes.txt" in clip.notes[0]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.mp4": b""}, "is empty"),
        ({"a.mp4": b"not a video" * 50}, "cannot be read"),
        ({"a.mp4": encoded(FRAMES)[:3000]}, "cannot be read"),
        ({"a.mp4": encoded(FRAMES[:2])}, "has 2 frames"),
        ({"a.png": picture(FRAMES[0])}, "is the only picture"),
        ({"a.mp4": b"?", "b.mp4": b"?"}, "give one video"),
        ({f"{n}.png": picture(FRAMES[0, n:]) for n in range(3)}, "1.png is 160 × 119"),
        ({f"{n}/a.png": picture(FRAMES[0]) for n in range(3)}, "different folders"),
    ],
)
def test_bad_input_is_refused_by_cause(files, cause):
    with pytest.raises(InputError, match=cause):
        pixels_of(open_clip([Source(*file) for file in files.items()]))


def test_two_sets_of_frames_with_the_same_names_are_not_shuffled_together():
    with pytest.raises(InputError, match=r"Two pictures are called 0\.png"):
        open_clip([Source(f"{n % 3}.png", picture(FRAMES[n])) for n in range(6)])


@pytest.mark.parametrize(
    "clips",
    [
        [["a.mp4"], ["b.MOV"], ["c.gif"], ["d.zip"], ["e.zip"]],
        [["a.webm"], ["1.jpg", "2.jpg", "notes.txt", "3.jpg"]],
        [["1.gif", "2.gif", "3.gif"]],
    ],
)
def test_files_given_one_after_another_fall_into_clips(clips):
    found = by_clip([Source(name, b"") for clip in clips for name in clip])
    assert [[source.name for source in clip] for clip in found] == clips


def test_frames_keep_their_brightness():
    clip = open_clip([Source("lossless.mp4", encoded(FRAMES[:3], qp="0"))])
    assert abs(np.mean(pixels_of(clip)) - FRAMES[:3].mean()) < 0.3


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp4").write_bytes(encoded(FRAMES))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(InputError, match="cannot be read"):
        open_clip([Source.from_path("list.mp4")])


@pytest.mark.parametrize("kind", ["mp4", "matroska"])
@pytest.mark.parametrize("limits", [Limits(frames=29), Limits(frame_pixels=19_000)])
def test_limits(kind, limits):
    with pytest.raises(LimitError):
        opened(encoded(FRAMES, kind), limits=limits)


def test_a_vast_declared_size_is_refused():
    gif = picture(FRAMES[0], "GIF", save_all=True, append_images=[Image.fromarray(frame) for frame in FRAMES[1:4]])
    with pytest.raises(InputError, match="far more than"):
        opened(gif[:6] + struct.pack("<HH", 15_000, 15_000) + gif[10:], "vast.gif")
