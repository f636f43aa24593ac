import io
import zipfile
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from svdlab import background
from svdlab.errors import LimitError
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.video import open_clip
from svdlab.jobs.background import exports
from svdlab.jobs.background.scene import BackgroundSettings, analyse, clean_background, learn, sample
from svdlab.samples.clips import CLIPS
from tests.filming import crossing, decoded, distance, encoded, f_measure, picture, scenery, swayed

FRAMES, TRUTH = crossing()


def masks_in(folder="out"):
    return np.stack([np.asarray(Image.open(path)) for path in sorted(Path(folder, "masks").iterdir())])


def make_video(name):
    return decoded(Path("out", f"{name}.mp4").read_bytes())


@pytest.mark.parametrize(("width", "height", "tag"), [(160, 120, 2), (640, 360, 1)])
def test_the_outputs_show_the_scene(svdlab, width, height, tag):
    frames, truth = crossing(30, width, height)
    Path("clip.mp4").write_bytes(encoded(frames, tag=tag, preset="ultrafast"))
    outcome = svdlab("background", "clip.mp4", "-o", "out", "--masks", "--json")
    assert (outcome.json["frames"], outcome.json["size"], outcome.err) == (30, [width, height], "")
    assert f_measure(masks_in(), truth) > 0.95
    assert f_measure(make_video("mask")[0][..., 0] > 127, truth) > 0.95
    assert distance(Image.open("out/background.png"), scenery(width, height)) < 3
    assert distance(make_video("background")[0], scenery(width, height)) < 4
    assert distance(make_video("foreground")[0], frames * truth[..., None]) < 2


@pytest.mark.parametrize("method", ["textbook", "rpca"])
def test_the_grey_methods(svdlab, method):
    Path("clip.mp4").write_bytes(encoded(FRAMES))
    assert svdlab("background", "clip.mp4", "-o", "out", "--masks", "--method", method).code == 0
    assert f_measure(masks_in(), TRUTH) > 0.8
    assert distance(Image.open("out/background.png"), Image.fromarray(scenery()).convert("L")) < 4


def test_a_variable_rate_and_a_time_range_are_kept(svdlab):
    milliseconds = np.cumsum([0] + [20, 90, 40] * 10)[:30].tolist()
    Path("clip.mkv").write_bytes(encoded(FRAMES, "matroska", milliseconds=milliseconds))
    assert svdlab("background", "clip.mkv", "-o", "out", "--masks", "--start", 0.15, "--end", 1.35).code == 0
    assert np.allclose(make_video("foreground")[1], np.array(milliseconds[3:27]) / 1000 - 0.15, atol=1e-3)
    assert min(Path("out/masks").iterdir()).name == "000003.png"
    assert f_measure(masks_in(), TRUTH[3:27]) > 0.95


def test_a_clip_that_is_mostly_black_keeps_its_scene(svdlab):
    frames, _ = crossing()
    Path("dark.mp4").write_bytes(encoded([0 * frames[0]] * 45 + list(frames)))
    Path("lit.mp4").write_bytes(encoded(frames))
    for name in "dark", "lit":
        assert svdlab("background", f"{name}.mp4", "-o", name).code == 0
    dark, lit = (np.asarray(Image.open(f"{name}/background.png"), float) for name in ("dark", "lit"))
    assert np.abs(dark - lit).mean() < 2


def test_three_odd_photos_lose_their_passers_by(svdlab):
    frames, _ = crossing(3, 601, 451)
    Path("shots").mkdir()
    for index, (frame, exposure) in enumerate(zip(frames, (1, 0.8, 1.05), strict=True)):
        Path(f"shots/{index}.png").write_bytes(picture((frame * exposure).clip(0, 255).astype(np.uint8)))
    assert svdlab("background", "shots", "-o", "out").code == 0
    assert np.abs(np.asarray(Image.open("out/background.png"), float) - scenery(601, 451)).max() < 12
    with av.open("out/foreground.mp4") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 602, 452)
        assert container.duration == 3 * av.time_base


@pytest.mark.parametrize("method", ["robust", "textbook", "rpca"])
@pytest.mark.parametrize("shape", [(1, 1), (3, 40)])
def test_tiny_frames(svdlab, method, shape):
    for index in range(4):
        Path(f"{index}.png").write_bytes(picture(FRAMES[index, : shape[0], : shape[1]]))
    assert svdlab("background", *Path().glob("*.png"), "-o", "out", "--masks", "--method", method).code == 0
    assert masks_in().shape == (4, *shape)


def test_sensitivity_finds_fainter_things(svdlab):
    faint = (scenery() + 18.0 * TRUTH[..., None]).clip(0, 255).astype(np.uint8)
    Path("clip.mp4").write_bytes(encoded(faint))
    for sensitivity in 0.5, 3:
        svdlab("background", "clip.mp4", "-o", sensitivity, "--masks", "--sensitivity", sensitivity)
    assert not masks_in("0.5").any() and f_measure(masks_in("3"), TRUTH) > 0.8


def test_damaged_frames_are_left_out_with_a_note(svdlab):
    content = bytearray(encoded(FRAMES, "avi", "mjpeg", layout="yuvj420p"))
    Path("whole.avi").write_bytes(content)
    svdlab("background", "whole.avi", "-o", "whole", "--masks")
    with av.open(io.BytesIO(content)) as container:
        packet = list(container.demux())[10]
    content[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    Path("clip.avi").write_bytes(content)
    assert "1 of the frames" in svdlab("background", "clip.avi", "-o", "out", "--masks").err
    assert not Path("out/masks/000010.png").exists()
    assert f_measure(masks_in(), np.delete(masks_in("whole"), 10, axis=0)) > 0.99


def test_a_pan_has_a_note(svdlab):
    Path("pan.mp4").write_bytes(encoded([scenery(320, 240)[60:180, left : left + 160] for left in range(0, 90, 3)]))
    assert "pans away from the scene" in svdlab("background", "pan.mp4", "-o", "out").err
    assert "not aligned" in svdlab("background", "pan.mp4", "-o", "out", "--no-align").err


@pytest.mark.parametrize("method", ["robust", "textbook", "rpca"])
def test_a_hand_held_clip_is_aligned(svdlab, method):
    frames, truth = crossing(70 if method == "robust" else 30, 240, 180)
    Path("clip.mp4").write_bytes(encoded(swayed(frames)))
    outcome = svdlab("background", "clip.mp4", "-o", "out", "--masks", "--steadied", "--json", "--method", method)
    assert outcome.json["aligned"] and not outcome.err
    assert f_measure(masks_in(), swayed(truth)) > (0.8 if method == "textbook" else 0.9)
    if method == "robust":
        empty = swayed([scenery(240, 180)] * 70)
        assert min(distance(Image.open("out/background.png"), view) for view in empty) < 3
        assert distance(make_video("background")[0], empty) < 4
        lower = make_video("steadied")[0][:, 110:]
        assert distance(lower, lower[0]) < 3 < distance(empty[:, 110:], empty[0, 110:]) / 3


@pytest.mark.parametrize("hand_held", [False, True])
def test_small_things_and_outlines_in_full_hd(hand_held):
    frames, truth = np.repeat(scenery(1920, 1080)[None], 16, axis=0), np.zeros((16, 1080, 1920), bool)
    for time, mask in enumerate(truth):
        mask[803:809, 300 + 37 * time :][:, :6] = mask[201:362, 200 + 91 * time :][:, :83] = True
    frames[truth] = 20, 60, 250
    if hand_held:
        frames, truth = swayed(frames), swayed(truth)
    found = np.stack(list(background(frames, fps=25).masks()))
    assert f_measure(found[:, 600:], truth[:, 600:]) > 0.75
    assert f_measure(found[:, :600], truth[:, :600]) > 0.99


@pytest.mark.parametrize("method", ["robust", "textbook"])
def test_a_long_rest_has_a_note(svdlab, method):
    Path("clip.mp4").write_bytes(encoded([*FRAMES[:15:5], *[FRAMES[15]] * 55, *FRAMES[20::4]]))
    assert "Something rests" in svdlab("background", "clip.mp4", "-o", "out", "--method", method).err
    if method == "robust":
        assert np.abs(np.asarray(Image.open("out/background.png"), float) - scenery())[TRUTH[15]].mean() < 8


def test_the_hand_held_sample_has_no_note():
    assert not analyse(open_clip([CLIPS[2].source]), BackgroundSettings()).notes


def write_photos(photos, exposures):
    Path("shots").mkdir()
    for number, (photo, exposure) in enumerate(zip(swayed(photos), exposures, strict=True)):
        Path(f"shots/{number}.png").write_bytes(
            picture((255 * (photo / 255) ** exposure).astype(np.uint8), compress_level=0)
        )


def test_hand_held_photos_lose_even_thin_passers_by(svdlab, monkeypatch):
    monkeypatch.setattr("svdlab.jobs.background.photos.TILE_PIXELS", 1)
    photos = np.repeat(scenery(1203, 801)[None], 5, axis=0)
    for number, photo in enumerate(photos):
        photo[200:260, 300 + 90 * number :][:, :4] = 20, 60, 250
        photo[400:500, 500:560] = (
            [(0, 0, 0), (255, 255, 255), (0, 255, 0)][number] if number < 3 else photo[400:500, 500:560]
        )
    write_photos(photos, (0.7, 1.3, 1, 0.85, 1.15))
    assert svdlab("background", "shots", "-o", "out", "--json").json["spots"] == []
    assert np.abs(np.asarray(Image.open("out/background.png"), float) - swayed([scenery(1203, 801)])[0]).max() < 20


def test_leaves_in_the_wind_come_from_one_photo_and_a_passer_by_before_them_goes(svdlab):
    photos, leaves = np.repeat(scenery(600, 400)[None], 5, axis=0), np.s_[40:200, 60:540]
    for number, photo in enumerate(photos):
        photo[leaves] = np.random.default_rng(number).integers(40, 160, (40, 120, 3)).repeat(4, 0).repeat(4, 1)
        photo[80:160, 90 + 90 * number :][:, :40] = 255, 0, 255
    Path("shots").mkdir()
    for number, photo in enumerate(photos):
        Path(f"shots/{number}.png").write_bytes(picture(photo))
    svdlab("background", "shots", "-o", "out")
    clean = np.asarray(Image.open("out/background.png"), float)[leaves]
    assert clean.max() < 200
    assert max((np.abs(clean - photo[leaves]).max(axis=2) < 8).mean() for photo in photos) > 0.6


def test_a_dense_crowd_is_not_taken_for_moving_scenery(svdlab):
    photos, rng = np.repeat(scenery(600, 400)[None], 12, axis=0), np.random.default_rng(0)
    Path("shots").mkdir()
    for number, photo in enumerate(photos):
        for top, left in rng.integers((150, 100), (280, 490), (120, 2)):
            photo[top : top + 20, left : left + 10] = rng.integers(256, size=3)
        Path(f"shots/{number}.png").write_bytes(picture(photo))
    svdlab("background", "shots", "-o", "out")
    errors = np.abs(np.asarray(Image.open("out/background.png"), float) - scenery(600, 400)).max(axis=2)
    assert (errors[150:300, 100:500] > 30).mean() < 0.02


def test_a_spot_is_shown_and_filled_from_the_chosen_photo(svdlab):
    photos = np.repeat(scenery(600, 400)[None], 3, axis=0)
    photos[:2, 150:230, 300:340] = np.array([(20, 60, 250), (0, 255, 0)])[:, None, None]
    write_photos(photos, (0.9, 1, 1.1))
    outcome = svdlab("background", "shots", "-o", "out", "--json", "--fill", "1=3")
    ((left, top, right, bottom),) = outcome.json["spots"]
    assert left < 320 < right and top < 190 < bottom and "1 spot" in outcome.err and Path("out/spots.png").exists()
    assert np.abs(np.asarray(Image.open("out/background.png"), float) - swayed([scenery(600, 400)])[0]).max() < 30
    for fill, cause in ("2=1", "no spot 2"), ("1=4", "Photo 4"), ("one", "--fill takes"):
        assert svdlab("background", "shots", "-o", "other", "--fill", fill).refused(cause)


def test_only_svdlabs_own_masks_are_replaced(svdlab):
    Path("clip.mp4").write_bytes(encoded(FRAMES))
    svdlab("background", "clip.mp4", "-o", "out", "--masks")
    Path("out/masks/notes.txt").write_text("mine")
    svdlab("background", "clip.mp4", "-o", "out", "--masks", "--end", 0.4)
    assert len(list(Path("out/masks").glob("*.png"))) == 10 and Path("out/masks/notes.txt").exists()
    Path("out/masks/000003.png").write_bytes(picture(FRAMES[0]))
    assert svdlab("background", "clip.mp4", "-o", "out", "--masks").refused("000003.png")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--start", 5), "lasts 1.2 s"),
        (("--sensitivity", 0), "sensitivity"),
        (("--rank", 2), "--method textbook"),
        (("--method", "textbook", "--rank", 0), "at least 1"),
    ],
)
def test_bad_settings_leave_nothing(svdlab, options, cause):
    Path("clip.mp4").write_bytes(encoded(FRAMES))
    assert svdlab("background", "clip.mp4", "-o", "out", *options).refused(cause)
    assert [path.name for path in Path().iterdir()] == ["clip.mp4"]


def test_the_zip_of_frames():
    scene = learn(sample(open_clip([Source("clip.mp4", encoded(FRAMES))])))
    archive = zipfile.ZipFile(io.BytesIO(exports.frames_zip(scene, 1, clean_background(scene))))
    assert len(archive.namelist()) == 90
    cut_out = np.asarray(Image.open(archive.open("foreground/000010.png")))
    assert f_measure(cut_out[..., 3] > 0, TRUTH[10]) > 0.95
    assert distance(Image.open(archive.open("background/000010.jpg")), scenery()) < 4
    with pytest.raises(LimitError):
        exports.frames_zip(scene, 1, clean_background(scene), limits=Limits(file_bytes=10_000))
