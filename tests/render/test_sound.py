import numpy as np
import pyloudnorm
import pytest
from scipy import signal

from cutgraph.timeline import Mix
from tests.render.studio import RATE_HZ, Montage, counting_video, edit_of, tone, write_song

TIME_S = np.arange(5 * RATE_HZ) / RATE_HZ
NOISE = np.random.default_rng(1).standard_normal(len(TIME_S))
SONGS = {
    "very quiet": tone(220, 5, 0.0001) + 0.00002 * NOISE,
    "very dynamic": tone(110, 5, 0.02) + 0.3 * NOISE * np.exp(-(TIME_S % 0.5) * 60),
    "brick-walled": np.clip(tone(60, 5, 4) + NOISE, -1, 1),
}


def level_db(samples, frequency_hz, start_s, end_s):
    part = samples[round(start_s * RATE_HZ) : round(end_s * RATE_HZ), 0]
    return 20 * np.log10(2 * abs(np.mean(part * np.exp(2j * np.pi * frequency_hz * TIME_S[: len(part)]))) + 1e-9)


def sharpest_corner(samples):
    return np.abs(np.diff(samples[:, 0], 2)).max()


@pytest.fixture(scope="module")
def talker(tmp_path_factory):
    return counting_video(tmp_path_factory.mktemp("talker") / "talker.mp4", sound=tone(700, 5, 0.04))


@pytest.mark.parametrize("kind", SONGS)
def test_any_song_meets_the_loudness_and_peak_limits_after_encoding(tmp_path, counter, kind):
    montage = Montage(edit_of(write_song(tmp_path / "song.wav", SONGS[kind]), (counter, 0, 4)), tmp_path)
    samples = montage.samples
    assert pyloudnorm.Meter(RATE_HZ).integrated_loudness(samples) == pytest.approx(-14, abs=0.5)
    assert 20 * np.log10(np.abs(signal.resample_poly(samples, 4, 1)).max()) <= -1
    assert montage.result.warnings == []


def test_the_song_starts_on_its_very_sample_and_keeps_its_dynamics(tmp_path, counter):
    music = signal.lfilter([0.02], [1, -0.9], NOISE) * np.where(TIME_S < 2.2, 0.5, 1)
    song = write_song(tmp_path / "song.wav", music)
    samples = Montage(edit_of(song, (counter, 0, 3), song_start_s=1.2345), tmp_path).samples[:, 0]
    first = round(1.2345 * RATE_HZ)
    assert np.argmax(signal.correlate(music, samples, "valid")) == first
    gains = [samples[at : at + 9600].std() / music[first + at :][:9600].std() for at in (4800, 48000, 96000)]
    assert gains == pytest.approx([gains[0]] * 3, rel=0.02)
    assert np.abs(samples[:24]).max() < 0.02 and np.abs(samples[3 * RATE_HZ - 960 :]).max() < 0.01


def test_a_silent_song_renders_and_says_so(tmp_path, counter):
    montage = Montage(edit_of(write_song(tmp_path / "song.wav", np.zeros(RATE_HZ)), (counter, 0, 2)), tmp_path)
    assert not montage.samples.any()
    assert "LUFS" in montage.result.warnings[0]


@pytest.mark.parametrize(("ducking", "dip_db"), [(True, 6.02), (False, 0)])
def test_the_music_ducks_to_half_under_a_hook(tmp_path, song, talker, ducking, dip_db):
    edit = edit_of(song, (talker, 1.0003, 1.5, {"role": "hook"}), (talker, 3, 2), mix=Mix(ducking=ducking))
    samples = Montage(edit, tmp_path).samples
    assert level_db(samples, 220, 2, 2.7) - level_db(samples, 220, 0.2, 1.4) == pytest.approx(dip_db, abs=0.2)
    assert level_db(samples, 700, 0.2, 1.4) - level_db(samples, 220, 0.2, 1.4) > dip_db - 0.5
    assert level_db(samples, 700, 2, 2.7) < -70
    assert sharpest_corner(samples) < 0.01


def test_an_ending_is_heard_to_its_last_word(tmp_path, song, counter, talker):
    samples = Montage(edit_of(song, (counter, 0, 1), (talker, 0, 2, {"role": "ending"})), tmp_path).samples
    assert level_db(samples, 700, 2.85, 2.95) == pytest.approx(level_db(samples, 700, 1.2, 2), abs=0.5)
    assert level_db(samples, 220, 2.85, 2.95) < level_db(samples, 220, 1.2, 2) - 15


def test_a_silent_ending_leaves_the_music_alone(tmp_path, song, counter):
    samples = Montage(edit_of(song, (counter, 0, 1), (counter, 2, 2, {"role": "ending"})), tmp_path).samples
    assert level_db(samples, 220, 1.2, 2) == pytest.approx(level_db(samples, 220, 0.1, 0.7), abs=0.2)


def test_source_volume_mixes_shots_in_at_their_own_pitch_without_clicks(tmp_path, song, counter, talker):
    shots = (talker, 0.0003, 1), (talker, 2.0004, 1, {"speed": 0.4}), (counter, 0, 1.5)
    samples = Montage(edit_of(song, *shots, mix=Mix(source_volume=0.5)), tmp_path).samples
    assert level_db(samples, 700, 0.1, 0.9) - level_db(samples, 220, 0.1, 0.9) == pytest.approx(-6, abs=1)
    assert level_db(samples, 700, 1.7, 1.8) == pytest.approx(level_db(samples, 700, 0.1, 0.9), abs=1.5)
    assert sharpest_corner(samples) < 0.01
