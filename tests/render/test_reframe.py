import numpy as np
import pytest
from PIL import Image

from cutgraph.timeline import Box, Crop, Sighting
from tests.render.studio import Montage, edit_of, write_video

WIDTH, HEIGHT = 320, 180
UPRIGHT = {"width": 102, "height": 180}


def spot(x, y=0.5, size=(WIDTH, HEIGHT)):
    """A soft bright spot on grey, at shares of the frame."""
    rows, columns = np.mgrid[: size[1], : size[0]] + 0.5
    glow = np.exp(-((columns - x * size[0]) ** 2 + (rows - y * size[1]) ** 2) / 50)
    return np.dstack([60 + 180 * glow] * 3).astype(np.uint8)


def spot_positions(frames):
    """(frames, 2): x and y in pixels."""
    weight = np.maximum(frames[..., 1] - 75.0, 0)
    assert (weight.max(axis=(1, 2)) > 100).all(), "the subject left the frame"
    rows, columns = np.mgrid[: frames.shape[1], : frames.shape[2]]
    return np.column_stack([(weight * axis).sum((1, 2)) / weight.sum((1, 2)) for axis in (columns, rows)])


def seen(at_s, x, y=0.5):
    return Sighting(at_s=at_s, box=Box(left=x - 0.04, right=x + 0.04, top=y - 0.08, bottom=y + 0.08))


def reframed(folder, song, source, crop, canvas, seconds=2):
    """The first shot's frames; a second shot takes the closing fade."""
    edit = edit_of(song, (source, 0, seconds, {"crop": crop}), (source, 0, 0.1), canvas=canvas)
    return Montage(edit, folder).frames[: seconds * 24]


def test_the_crop_follows_a_moving_subject_without_the_jitter_of_its_boxes(tmp_path, song):
    source = write_video(tmp_path / "walk.mp4", [spot(0.2 + 0.3 * frame / 24) for frame in range(48)])
    noise = np.random.default_rng(0).uniform(-0.02, 0.02, 9)
    crop = Crop(follow=[seen(step / 4, 0.2 + 0.3 * step / 4 + noise[step]) for step in range(9)])
    x = spot_positions(reframed(tmp_path, song, source, crop, UPRIGHT))[:, 0]
    assert np.abs(x - 51).max() < 12
    assert np.abs(np.diff(x, 2)).max() < 0.3


def test_the_crop_holds_still_when_one_position_covers_the_subject(tmp_path, song):
    source = write_video(tmp_path / "still.mp4", [spot(0.8)] * 48)
    crop = Crop(follow=[seen(step / 2, x) for step, x in enumerate([0.77, 0.83, 0.1, 0.79, 0.84])])
    assert np.ptp(spot_positions(reframed(tmp_path, song, source, crop, UPRIGHT)), axis=0).max() < 0.1


def test_a_subject_taller_than_the_crop_keeps_its_head(tmp_path, song):
    source = write_video(tmp_path / "tall.mp4", [spot(0.5, 0.15)] * 24)
    crop = Crop(follow=[Sighting(at_s=0, box=Box(left=0.4, right=0.6, top=0.08, bottom=1))])
    y = spot_positions(reframed(tmp_path, song, source, crop, {"width": 320, "height": 80}, 1))[:, 1]
    assert 14 < y.min() < 30


def test_baked_in_bars_go(tmp_path, song):
    image = spot(0.5)
    image[:24] = image[-24:] = 0
    source = write_video(tmp_path / "bars.mp4", [image] * 24)
    crop = Crop(area=Box(top=24 / HEIGHT, bottom=1 - 24 / HEIGHT))
    assert reframed(tmp_path, song, source, crop, UPRIGHT, 1).min() > 40


@pytest.mark.parametrize(("fit", "behind"), [("pad", 0), ("blur", 42)])
def test_a_fitted_picture_is_shown_whole(tmp_path, song, fit, behind):
    source = write_video(tmp_path / "edge.mp4", [spot(0.1)] * 24)
    frames = reframed(tmp_path, song, source, Crop(), {"width": 180, "height": 320, "fit": fit}, 1)
    assert spot_positions(frames)[0] == pytest.approx((17.5, 159.5), abs=2)
    assert frames[0, :100].mean() == pytest.approx(behind, abs=4)


def test_portrait_footage_on_a_landscape_canvas_is_not_cropped_to_a_sliver(tmp_path, song):
    source = write_video(tmp_path / "phone.mp4", [spot(0.5, 0.1, (180, 320))] * 24)
    frames = reframed(tmp_path, song, source, Crop(), {"width": 320, "height": 180}, 1)
    assert spot_positions(frames)[0] == pytest.approx((159.5, 17.5), abs=2)
    assert frames.min() > 25


def test_a_photo_gets_a_smooth_push_toward_its_subject(tmp_path, song):
    Image.fromarray(np.maximum(spot(0.6), spot(0.85))).save(tmp_path / "photo.png")
    crop = Crop(follow=[seen(0, 0.85)])
    frames = reframed(tmp_path, song, tmp_path / "photo.png", crop, {"width": 320, "height": 180})
    other, subject = spot_positions(frames[:, :, :230])[:, 0], spot_positions(frames[:, :, 230:])[:, 0] + 230
    assert 1.03 < (subject - other)[-1] / (subject - other)[0] < 1.12
    assert subject[-1] < subject[0]
    assert np.abs(np.diff(other, 2)).max() < 0.3


def test_show_boxes_marks_the_subject_and_numbers_each_shot(tmp_path, song):
    source = write_video(tmp_path / "still.mp4", [spot(0.7)] * 24)
    shot = (source, 0, 0.5, {"crop": Crop(follow=[seen(0, 0.7)])})
    frames = Montage(
        edit_of(song, shot, shot, shot, canvas={"width": 320, "height": 180, "show_boxes": True}), tmp_path
    ).frames
    green = frames[..., 1].astype(int) - frames[..., 0] > 60
    rows, columns = np.nonzero(green[0, 40:])
    assert (columns.min(), columns.max(), rows.min() + 40, rows.max() + 40) == pytest.approx((211, 237, 76, 104), abs=3)
    assert (green[0, :40] != green[12, :40]).sum() > 10
