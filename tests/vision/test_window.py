import cv2
import numpy as np
import pytest
from PIL import Image

from cutgraph.errors import InputError
from cutgraph.perception.window import Window, inspect_window
from tests.vision.scenes import WIDTH, filmed, landscape, with_ball, write_video

ONE, TWO, THREE = (landscape(seed) for seed in (1, 2, 3))


def drift(backdrop, count, step=0.5):
    return [filmed(backdrop, 100 + step * index) for index in range(count)]


@pytest.fixture
def inspect(tmp_path):
    def inspect(frames, start_s=0, end_s=100, **timing):
        return inspect_window(write_video(tmp_path / "clip.mp4", frames, **timing), start_s, end_s)

    return inspect


def usable(window, time_s):
    return any(start_s <= time_s < end_s for start_s, end_s in window.stretches)


def test_cuts_fall_on_the_frame_and_each_shot_has_a_still(inspect):
    window = inspect(drift(ONE, 31) + drift(TWO, 3) + drift(THREE, 26), 0.25, 1.9)
    assert window.cuts_s == pytest.approx([31 / 30, 34 / 30])
    assert np.array(window.stretches) == pytest.approx(np.array([(0.25, 31 / 30), (34 / 30, 1.9)]))
    assert set(np.searchsorted(window.cuts_s, [still.time_s for still in window.stills], side="right")) == {0, 1, 2}
    assert window.stills[0].image.shape == (225, 400, 3)


def test_a_jump_cut_before_a_fixed_camera_is_a_cut(inspect):
    window = inspect([with_ball(filmed(ONE), 50 + index + 120 * (index >= 20)) for index in range(40)])
    assert window.cuts_s == pytest.approx([20 / 30])


def test_a_flash_is_no_cut_and_is_left_out(inspect):
    frames = drift(ONE, 40)
    frames[20] = frames[21] = cv2.add(frames[20], (150, 150, 150, 0))
    window = inspect(frames)
    assert window.cuts_s == []
    assert [usable(window, index / 30 + 0.01) for index in (19, 20, 21, 22)] == [True, False, False, True]


def test_a_fast_pan_is_neither_a_cut_nor_shake(inspect):
    window = inspect(drift(ONE, 40, step=12))
    assert (window.cuts_s, len(window.stretches)) == ([], 1)
    assert window.pan_x == pytest.approx(-12 * 30 / WIDTH, rel=0.1)
    assert window.shake.max() < 0.2


def test_motion_is_the_same_at_any_frame_rate_and_with_repeated_frames(inspect):
    slow, quick = inspect(drift(ONE, 15, step=4), fps=15), inspect(drift(ONE, 60, step=1), fps=60)
    doubled = inspect([frame for frame in drift(ONE, 15, step=4) for _ in range(4)], fps=60)
    assert [quick.motion.mean(), doubled.motion.mean()] == pytest.approx([slow.motion.mean()] * 2, abs=0.06)
    assert (doubled.cuts_s, len(doubled.stretches)) == ([], 1)
    assert inspect(drift(ONE, 15, step=0)).motion.max() < 0.03


def test_fades_and_black_are_left_out_but_a_dark_shot_is_not(inspect):
    gains = np.interp(np.arange(90), [0, 9, 30, 65, 89], [0, 0, 1, 1, 0])
    ((start_s, end_s),) = inspect([frame * gain for frame, gain in zip(drift(ONE, 90), gains, strict=True)]).stretches
    assert (start_s, end_s) == pytest.approx((30 / 30, 66 / 30), abs=0.15)
    assert len(inspect([frame // 5 for frame in drift(ONE, 20)]).stretches) == 1
    assert inspect([frame // 14 for frame in drift(ONE, 20)]).stretches == []


def test_a_dissolve_parts_two_stretches(inspect):
    shares = np.interp(np.arange(80), [30, 50], [0, 1])
    window = inspect([a * (1 - s) + b * s for a, b, s in zip(drift(ONE, 80), drift(TWO, 80), shares, strict=True)])
    (_, first_end_s), (second_start_s, _) = window.stretches
    assert 0.7 < first_end_s < 32 / 30 < window.cuts_s[0] < 48 / 30 < second_start_s < 2


def test_a_slow_dissolve_to_plain_sky_is_left_out_even_between_black_bars(inspect):
    shares = np.interp(np.arange(90), [30, 85], [0, 1])
    frames = [frame * (1 - share) + 130 * share for frame, share in zip(drift(ONE, 90), shares, strict=True)]
    window = inspect([np.pad(frame, ((24, 24), (0, 0), (0, 0))) for frame in frames])
    assert [usable(window, time_s) for time_s in (0.5, 1.6, 2.4)] == [True, False, False]


def test_a_subject_that_enters_a_bare_scene_is_no_dissolve(media):
    assert usable(inspect_window(media / "footage" / "intel_car_detection.mp4", 24, 28), 26)


def test_blur_and_heavy_shake_are_left_out(inspect):
    blurred = [cv2.GaussianBlur(filmed(ONE), (0, 0), 4)] * 30
    shaken = [filmed(ONE, 100 + 9 * np.sin(index * 1.1), 100 + 7 * np.sin(index * 0.8)) for index in range(40)]
    window = inspect(blurred + drift(ONE, 40, step=0) + shaken)
    assert [usable(window, time_s) for time_s in (0.5, 1.6, 3.1)] == [False, True, False]


def test_action_peaks_where_the_subject_is_fastest_and_draws_the_eye(inspect):
    window = inspect([with_ball(filmed(ONE), 240 + 40 * np.tanh((index - 30) / 6)) for index in range(60)])
    assert window.peaks_s == pytest.approx([1.0], abs=0.12)
    assert window.eye_x[30] == pytest.approx(0.75, abs=0.1)


def test_a_variable_frame_rate_keeps_true_times(inspect):
    times_s = np.cumsum([0] + [0.02, 0.1, 0.04] * 8)
    window = inspect(drift(ONE, 11) + drift(TWO, 14), times_s=times_s)
    assert window.times_s == pytest.approx(times_s)
    assert window.cuts_s == pytest.approx([times_s[11]])


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_clip_of_a_few_frames_is_one_stretch(inspect, count):
    assert inspect(drift(ONE, count)).stretches == [pytest.approx((0, count / 30), abs=0.01)]


def test_a_photo_is_one_still_and_one_stretch(tmp_path):
    Image.fromarray(np.pad(ONE[:, :300], ((50, 50), (0, 0), (0, 0)))).save(tmp_path / "photo.png")
    window = inspect_window(tmp_path / "photo.png", 0, 8)
    assert (window.stretches, len(window.stills), window.motion.tolist()) == ([(0, 8)], 1, [0])
    assert window.area.top == pytest.approx(0.1, abs=0.01)


def test_a_saved_window_loads_back_and_a_damaged_one_is_named(inspect, tmp_path):
    window = inspect(drift(ONE, 20) + drift(TWO, 20))
    path = window.save(tmp_path / "window.npz")
    np.testing.assert_equal(vars(Window.load(path)), vars(window))
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match=r"window\.npz"):
        Window.load(path)


def test_a_range_outside_the_file_is_named(inspect):
    with pytest.raises(InputError, match=r"clip\.mp4: has no picture"):
        inspect(drift(ONE, 5), 3, 4)


def test_a_real_trailers_cuts_and_fades(media):
    window = inspect_window(media / "footage" / "sintel_trailer_480p.mp4", 21, 29)
    assert [cut_s for cut_s in window.cuts_s if cut_s > 23] == pytest.approx([23.79, 25.88, 27.42, 28], abs=0.01)
    assert [usable(window, time_s) for time_s in (21.6, 22.3, 23.3, 25, 27, 28.1, 28.6)] == [0, 0, 1, 1, 1, 0, 0]
