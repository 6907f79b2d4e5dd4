"""Whatever way a picture is stored, it comes out upright, in shape, progressive and in natural SDR colours."""

from fractions import Fraction

import numpy as np
import pytest
from PIL import Image, ImageCms

from cutgraph.media.frame import plane_arrays
from cutgraph.media.probe import probe
from cutgraph.media.reader import FrameReader
from cutgraph.media.sheets import contact_sheet, jpeg_bytes
from cutgraph.timeline import Box
from tests.media.clockwork import COLOUR, clock_image, read_colour, write_clock

UPRIGHT = clock_image(0.341)
BT709, BT601, BT2020, PQ, HLG, FULL_RANGE = 1, 6, 9, 16, 18, 2


def first_frame(path, **options):
    with FrameReader(path) as reader:
        return next(reader.frames(0, 1, **options))


def both_ways(frame, width=160, height=96):
    """The picture as analysis sees it and as the render does."""
    rendered = frame.yuv(width, height)
    tags = rendered.colorspace, rendered.color_trc, rendered.color_primaries, rendered.color_range
    assert rendered.format.name == "yuv420p" and tags == (1, 1, 1, 1)
    return frame.rgb(width, height), rendered.to_ndarray(format="rgb24")


def difference(image, expected):
    return np.abs(image.astype(int) - expected).mean()


def tagged(**tags):
    def prepare(stream):
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)

    return prepare


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_turned_and_mirrored_clips_stand_upright(tmp_path, degrees, mirrored):
    stored = np.ascontiguousarray(np.rot90(UPRIGHT[:, ::-1] if mirrored else UPRIGHT, -degrees // 90))
    path = write_clock(
        tmp_path / "phone.mp4",
        0.1,
        size=stored.shape[1::-1],
        draw=lambda _: stored,
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
    )
    assert (probe(path).width, probe(path).height) == (160, 96)
    frame = first_frame(path)
    assert all(difference(image, UPRIGHT) < 5 for image in both_ways(frame))
    corner = frame.yuv(80, 48, Box(left=0.1, top=0.5, right=0.6, bottom=1))
    assert difference(corner.to_ndarray(format="rgb24"), UPRIGHT[48:, 16:96]) < 5
    assert corner.rotation == 0


@pytest.mark.parametrize(
    ("pixel_format", "tags"),
    [
        ("yuv420p", {"colorspace": BT601}),
        ("yuv420p", {"colorspace": 2, "color_range": 0}),
        ("yuvj420p", {"colorspace": BT601, "color_range": FULL_RANGE}),
        ("yuv420p", {"color_range": FULL_RANGE}),
        ("yuv420p10le", {}),
        ("yuv422p10le", {"color_range": FULL_RANGE}),
        ("yuv444p", {"colorspace": BT601}),
    ],
)
def test_sdr_colours_survive_every_way_of_storing_them(tmp_path, pixel_format, tags):
    frame = first_frame(write_clock(tmp_path / "a.mp4", 0.1, pixel_format=pixel_format, prepare=tagged(**tags)))
    cropped = frame.yuv(64, 64, Box(left=0.4, top=0.4, right=0.6, bottom=0.6)).to_ndarray(format="rgb24")
    for image in (*both_ways(frame), *both_ways(frame, 80, 48), cropped):
        assert read_colour(image) == pytest.approx(COLOUR, abs=5)


# Signal levels from ITU-R BT.2408: an 18% grey card, white paper, and BT.709's red at the level of that white.
@pytest.mark.parametrize(
    ("transfer", "signal", "low", "high"),
    [
        (HLG, (0.38, 0.38, 0.38), (100, 100, 100), (118, 118, 118)),
        (PQ, (0.38, 0.38, 0.38), (100, 100, 100), (118, 118, 118)),
        (HLG, (0.75, 0.75, 0.75), (212, 212, 212), (240, 240, 240)),
        (PQ, (0.58, 0.58, 0.58), (212, 212, 212), (240, 240, 240)),
        (PQ, (0.532, 0.327, 0.220), (210, 0, 0), (240, 45, 45)),
        (PQ, (0.9, 0.9, 0.9), (250, 250, 250), (255, 255, 255)),
    ],
)
def test_hdr_levels_land_where_sdr_expects_them(tmp_path, transfer, signal, low, high):
    path = write_clock(
        tmp_path / "hdr.mp4",
        0.1,
        colour=np.round(np.multiply(signal, 255)),
        pixel_format="yuv420p10le",
        prepare=tagged(colorspace=BT2020, color_primaries=BT2020, color_trc=transfer),
    )
    for image in both_ways(first_frame(path)):
        assert (low <= read_colour(image)).all() and (read_colour(image) <= high).all()


def test_a_picture_that_needs_nothing_is_not_copied(tmp_path):
    frame = first_frame(write_clock(tmp_path / "a.mp4", 0.1))
    assert frame.yuv(160, 96) is frame.stored


def test_an_enlarged_pan_moves_by_less_than_a_source_pixel(tmp_path):
    frame = first_frame(write_clock(tmp_path / "a.mp4", 0.1))
    edges = []
    for left in np.arange(8) / 320:
        luma = plane_arrays(frame.yuv(640, 384, Box(left=left, top=0.5, right=left + 0.5, bottom=1)))[0]
        edges.append(np.count_nonzero(luma[-20] > 160))
    assert np.diff(edges) == pytest.approx([-4] * 7, abs=2)


def test_interlaced_video_shows_no_combing(tmp_path):
    def two_fields(time_s):
        image = np.zeros((96, 160, 3), np.uint8)
        left = round(time_s * 400)
        image[1::2, left : left + 30] = image[0::2, left + 8 : left + 38] = 255
        return image

    options = {"crf": "10", "x264-params": "bff=1:keyint=4"}
    with FrameReader(write_clock(tmp_path / "camcorder.mts", 0.32, draw=two_fields, options=options)) as reader:
        frames = [*reader.frames(0, 1), *reader.frames_at([0, 0.2])]
    assert [frame.time_s for frame in frames] == pytest.approx([*np.arange(8) / 25, 0, 0.2])
    for frame in frames:
        image = frame.rgb(160, 96).astype(int)
        assert difference(image[0::2], image[1::2]) < 3 < difference(two_fields(0)[0::2], two_fields(0)[1::2])
        assert np.argmax(image[49, :, 0] > 128) == round(frame.time_s * 400)


def test_anamorphic_pixels_become_square(tmp_path):
    path = write_clock(tmp_path / "wide.mp4", 0.1, size=(120, 96), prepare=tagged(sample_aspect_ratio=Fraction(4, 3)))
    assert (probe(path).width, probe(path).height) == (160, 96)


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"), [("a.webm", "libvpx-vp9", "yuv420p"), ("a.mov", "png", "rgb24")]
)
def test_odd_sizes_can_be_read_and_cropped(tmp_path, name, codec, pixel_format):
    path = write_clock(tmp_path / name, 0.1, size=(161, 97), codec=codec, pixel_format=pixel_format)
    assert (probe(path).width, probe(path).height) == (161, 97)
    frame = first_frame(path)
    cropped = [frame.yuv(90, 160, box).to_ndarray(format="rgb24") for box in (Box(left=0.67), Box(top=0.01))]
    for image in (*both_ways(frame), *cropped):
        assert read_colour(image) == pytest.approx(COLOUR, abs=8)


@pytest.mark.parametrize("suffix", ["jpg", "png", "heic", "webp", "tiff", "avif"])
@pytest.mark.parametrize(("orientation", "stored"), [(1, UPRIGHT), (2, UPRIGHT[:, ::-1]), (6, np.rot90(UPRIGHT))])
def test_photos_stand_upright_by_their_exif(tmp_path, suffix, orientation, stored):
    import pillow_heif

    pillow_heif.register_heif_opener()
    exif = Image.Exif()
    exif.update({0x0112: orientation, 0x0132: "2024:05:06 07:08:09"})
    Image.fromarray(stored).save(tmp_path / f"a.{suffix}", exif=exif.tobytes(), quality=95)
    path = (tmp_path / f"a.{suffix}").rename(tmp_path / "wrongly named.JPG")
    info = probe(path)
    assert (info.kind, info.width, info.height, info.recorded_at) == ("photo", 160, 96, "2024-05-06T07:08:09")
    assert all(difference(image, UPRIGHT) < 6 for image in both_ways(first_frame(path)))


@pytest.mark.parametrize(
    ("name", "photo", "expected"),
    [
        ("alpha.png", Image.new("RGBA", (33, 17), (200, 100, 0, 128)), (100, 50, 0)),
        ("palette.png", Image.new("RGB", (33, 17), COLOUR).quantize(), COLOUR),
        ("sixteen bits.png", Image.new("I;16", (33, 17), 32768), (128, 128, 128)),
        ("print.jpg", Image.new("RGB", (33, 17), COLOUR).convert("CMYK"), COLOUR),
        ("one pixel.png", Image.new("RGB", (1, 1), COLOUR), COLOUR),
    ],
)
def test_every_kind_of_photo_becomes_opaque_rgb(tmp_path, name, photo, expected):
    photo.save(tmp_path / name)
    for image in both_ways(first_frame(tmp_path / name, draft=True)):
        assert read_colour(image) == pytest.approx(expected, abs=4)


def test_a_photos_colour_profile_is_applied(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_and_blue_swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    Image.new("RGB", (32, 32), COLOUR).save(tmp_path / "a.png", icc_profile=red_and_blue_swapped)
    assert read_colour(first_frame(tmp_path / "a.png").rgb(32, 32)) == pytest.approx(COLOUR[::-1], abs=4)


def test_a_contact_sheet_keeps_order_and_shape():
    tiles = [np.full(shape, level, np.uint8) for shape, level in [((90, 160, 3), 100)] * 2 + [((160, 90, 3), 200)]]
    sheet = contact_sheet(tiles, ["1", "2", "3"], columns=2)
    assert sheet.getpixel((480, 120)) == (100,) * 3 and sheet.getpixel((160, 330)) == (200,) * 3
    assert sheet.getpixel((20, 330)) == sheet.getpixel((480, 330))  # beside the portrait, as in the empty cell
    assert np.asarray(sheet)[:28, :30, 0].max() > 200  # the label
    assert jpeg_bytes(sheet).startswith(b"\xff\xd8")
