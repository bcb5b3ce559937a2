import io
import struct
import zlib

import numpy as np
import pytest
import torch
from PIL import Image, ImageOps

from wsgic_lib import InputError, sample_photos
from wsgic_lib.data.photos import find_photos, open_photo, photo_size
from wsgic_lib.data.samples import credit

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 9, 3), dtype=np.uint8)
GREY = PIXELS[..., 0]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["png", "tiff", "webp"])
def test_exif_rotation_is_undone(tmp_path, orientation, suffix):
    turned = Image.fromarray(PIXELS)
    turned.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)  # the inverse turn
    exif = Image.Exif()
    exif[0x0112] = orientation
    ImageOps.exif_transpose(turned).save(tmp_path / f"a.{suffix}", exif=exif, lossless=True)
    assert np.array_equal(open_photo(tmp_path / f"a.{suffix}"), PIXELS)


@pytest.mark.parametrize(
    ("image", "name", "expected"),
    [
        (Image.fromarray(PIXELS).convert("CMYK"), "cmyk.TIF", PIXELS),
        (Image.fromarray(PIXELS).convert("RGBA"), "opaque.png", PIXELS),
        (Image.fromarray(GREY), "grey.png", GREY[..., None]),
        (Image.fromarray(GREY).convert("P"), "palette.gif", GREY[..., None]),
        (Image.fromarray(GREY.astype(np.uint16) * 257), "deep.png", GREY[..., None]),
        (Image.fromarray(GREY).convert("I"), "wide.tif", GREY[..., None]),
        (Image.new("RGBA", (9, 6), (9, 9, 9, 0)), "clear.png", 255),
    ],
)
def test_other_modes_give_the_same_picture(tmp_path, image, name, expected):
    image.save(tmp_path / name)
    assert (np.asarray(open_photo(tmp_path / name)) == expected).all()


def test_a_phones_heic_opens(tmp_path):
    Image.new("RGB", (64, 32), "red").save(tmp_path / "a.HEIC")
    assert open_photo(tmp_path / "a.HEIC").getpixel((60, 9)) == pytest.approx((255, 0, 0), abs=5)


@pytest.mark.parametrize(
    "array",
    [
        PIXELS,
        PIXELS / 255,
        PIXELS.astype(int),
        (PIXELS * np.uint16(257)).astype(">u2"),
        PIXELS.transpose(2, 0, 1),
        torch.tensor(PIXELS).permute(2, 0, 1) / 255,
    ],
)
def test_arrays(array):
    assert np.array_equal(open_photo(array), PIXELS)


@pytest.mark.parametrize(
    ("array", "cause"),
    [(np.zeros((3, 9, 3)), "which axis"), (PIXELS * 1.0, "0..1"), (PIXELS * np.nan, "0..1"), (None, "NoneType")],
)
def test_unclear_arrays_are_refused(array, cause):
    with pytest.raises(InputError, match=cause):
        open_photo(array)


def png_header(width, height):
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"<html>Not found</html>", "not an image"),
        (sample_photos()[0].read_bytes()[:9000], "cut off"),
        (png_header(13000, 13000), "150 megapixels"),
        (png_header(90000, 90000), "150 megapixels"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.jpg").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.jpg: .*{cause}"):
        open_photo(tmp_path / "bad.jpg")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "HEIF"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_file_cut_anywhere_is_whole_or_refused(format):
    buffer = io.BytesIO()
    open_photo(sample_photos()[0]).resize((48, 32)).save(buffer, format)
    whole, refused = buffer.getvalue(), 0
    for length in range(0, len(whole), len(whole) // 40):
        try:
            assert open_photo(io.BytesIO(whole[:length])) == open_photo(io.BytesIO(whole))
        except InputError:
            refused += 1
    assert refused >= 38


def test_finding_photos(tmp_path):
    for name in ["b.JPG", "sub/a.png", "._b.JPG", ".ipynb_checkpoints/c.jpg", "__MACOSX/d.jpg", "notes.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_photos(tmp_path) == [tmp_path / "b.JPG", tmp_path / "sub/a.png"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_mistyped_tag_does_not_stop_the_turn_and_the_turn_is_made_once(tmp_path):
    tags = struct.pack("<HHI4s", 0x0112, 3, 1, b"\6") + struct.pack("<HHI4s", 0x011A, 2, 3, b"72")  # resolution as text
    Image.fromarray(PIXELS).save(tmp_path / "a.png", exif=b"Exif\0\0II*\0\x08\0\0\0\2\0" + tags + bytes(4))
    assert np.array_equal(open_photo(open_photo(tmp_path / "a.png")), np.rot90(PIXELS, -1))


def test_a_bfloat16_tensor():
    assert np.allclose(open_photo(torch.tensor(PIXELS / 255).bfloat16()).getpixel((0, 0)), PIXELS[0, 0], atol=1)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (b"file,source,licence\ra.jpg,Me,CC0\r", "Photo: Me, CC0"),
        (b"file,owner\na.jpg,Me", ""),
        (b"file,source\na.jpg,Ren\xe9", ""),
    ],
)
def test_any_table_of_credits_can_lie_beside_a_photo(tmp_path, table, expected):
    (tmp_path / "credits.csv").write_bytes(table)
    assert credit(tmp_path / "a.jpg") == expected


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "heic"])
def test_a_photos_size_is_that_of_the_upright_photo(tmp_path, orientation, suffix):
    (exif := Image.Exif())[0x0112] = orientation
    Image.fromarray(PIXELS).save(path := tmp_path / f"a.{suffix}", exif=exif.tobytes())
    assert photo_size(path) == open_photo(path).size == ((6, 9) if 5 <= orientation <= 8 else (9, 6))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("tags", [b"garbagegarbage", b"II*\0\x08\0\0\0\x09\0cut", b"II*\0"])
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_broken_tags_do_not_cost_the_picture(tmp_path, suffix, tags):
    for name, exif in {"broken": b"Exif\0\0" + tags, "clean": b""}.items():
        Image.fromarray(PIXELS).save(tmp_path / f"{name}.{suffix}", exif=exif)
    assert np.array_equal(open_photo(tmp_path / f"broken.{suffix}"), open_photo(tmp_path / f"clean.{suffix}"))


def test_deep_pixels_keep_their_transparency_and_are_never_clipped(tmp_path):
    Image.fromarray(np.array([[257, 514]], np.uint16)).save(tmp_path / "a.png", transparency=257)
    assert np.array(open_photo(tmp_path / "a.png"))[0, :, 0].tolist() == [255, 2]
    with pytest.raises(InputError, match="32-bit"):
        open_photo(Image.fromarray(GREY.astype(np.int32) << 20))
