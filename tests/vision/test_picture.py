import cv2
import numpy as np
import pytest

from cutgraph.perception.picture import measure_picture, picture_area
from cutgraph.timeline import Box
from tests.vision.scenes import filmed, landscape

PICTURE = filmed(landscape(1))


def barred(picture, rows=0, columns=0):
    return np.pad(picture, ((rows, rows), (columns, columns), (0, 0)))


def test_blur_of_either_kind_lowers_sharpness_but_darkness_and_a_soft_backdrop_do_not():
    defocused = cv2.GaussianBlur(PICTURE, (0, 0), 3)
    portrait = defocused.copy()
    portrait[40:140, 90:230] = PICTURE[40:140, 90:230]
    assert measure_picture(defocused).sharpness < 0.25
    assert measure_picture(cv2.blur(PICTURE, (21, 1))).sharpness < 0.25
    assert min(measure_picture(each).sharpness for each in (PICTURE, PICTURE // 4, portrait)) > 0.3


def test_exposure_and_colour_follow_the_picture_and_ignore_bars():
    plain, dim = measure_picture(PICTURE), measure_picture(PICTURE // 2)
    assert (dim.brightness, dim.contrast) == pytest.approx((plain.brightness / 2, plain.contrast / 2), abs=0.01)
    assert measure_picture(PICTURE[..., [1, 1, 1]]).colourfulness == 0 < plain.colourfulness
    assert measure_picture(barred(PICTURE, rows=40)).brightness == pytest.approx(plain.brightness, abs=0.02)


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 4000, 3), (224, 400, 3)])
def test_black_of_any_size_measures_zero(shape):
    assert measure_picture(np.zeros(shape, np.uint8)) == (0, 0, 0, 0)


@pytest.mark.parametrize(("rows", "columns"), [(30, 0), (0, 340), (30, 40)])
def test_bars_are_left_out(rows, columns):
    frame = barred(PICTURE, rows, columns)
    area = picture_area([np.zeros_like(frame), frame])
    expected = rows / frame.shape[0], columns / frame.shape[1]
    assert (area.top, area.left) == pytest.approx(expected, abs=0.01)
    assert (1 - area.bottom, 1 - area.right) == pytest.approx(expected, abs=0.01)


def test_a_night_sky_and_a_moon_are_not_bars():
    skyline = PICTURE.copy()
    skyline[:70] = 0
    moon = cv2.circle(np.zeros_like(PICTURE), (160, 90), 40, (255, 255, 255), -1)
    assert picture_area([skyline]) == picture_area([moon]) == picture_area([]) == Box()
