"""PNG and TIFF files."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from support.peers import assert_same, random_values


@pytest.mark.parametrize(
    ("channels", "dtype"),
    [
        ((), "bool"),
        ((), "uint8"),
        ((), "uint16"),
        ((2,), "uint8"),
        ((3,), "uint8"),
        ((4,), "uint8"),
    ],
)
def test_png_goes_both_ways(ndcl, loaded, channels, dtype):
    values = random_values((5, 11, *channels), dtype)
    Image.fromarray(values).save("a.png")
    assert_same(loaded("a.png"), values)
    ndcl("convert", "loaded.npy", "b.png")
    assert np.array_equal(Image.open("b.png"), values)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.jpg", "L"), ("a.JPEG", "RGB"), ("a.bmp", "L"), ("a.bmp", "RGB"), ("a.bmp", "P")],
)
def test_jpeg_and_bmp_are_read(ndcl, loaded, name, mode):
    Image.fromarray(random_values((21, 35, 3), "uint8")).convert(mode).save(name)
    expected = np.asarray(Image.open(name).convert("L" if mode == "L" else "RGB"))
    assert_same(loaded(name), expected)
    Path(name).write_bytes(Path(name).read_bytes()[:-40])
    assert "save it again" in ndcl("convert", name, "b.npy", status=1).stderr


def test_a_real_png_and_a_palette(loaded, real_data):
    path = real_data / "stereo/motorcycle_left.png"
    assert_same(loaded(path), np.asarray(Image.open(path)))
    Image.open(path).quantize(16).save("palette.png")
    assert_same(loaded("palette.png"), np.asarray(Image.open("palette.png").convert("RGB")))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"byteorder": ">"},
        {"bigtiff": True},
        {"tile": (16, 32)},
        {"rowsperstrip": 7},
        {"compression": "zlib"},
    ],
)
def test_tiff_pages_are_the_third_axis(loaded, options):
    for dtype in ["bool", "uint8", "int16", "float16", "float64", "complex64"]:
        values = random_values((5, 20, 37), dtype)
        tifffile.imwrite("a.tif", values, photometric="minisblack", **options)
        expected = values.astype("float32") if dtype == "float16" else values
        assert_same(loaded("a.tif"), expected.transpose(1, 2, 0))


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "jpeg"])
def test_rgb_tiff_goes_both_ways(ndcl, loaded, compression):
    Image.fromarray(random_values((20, 37, 3), "uint8")).save("a.tif", compression=compression)
    values = np.asarray(Image.open("a.tif"))
    assert_same(loaded("a.tif"), values)
    ndcl("convert", "a.tif", "b.tif")
    assert_same(np.asarray(Image.open("b.tif")), values)


@pytest.mark.parametrize("is_one_block", [False, True])
@pytest.mark.parametrize(("axes", "shape"), [("TZYX", (2, 3, 4, 5)), ("TZCYX", (6, 3, 2, 4, 5))])
def test_a_hyperstack_keeps_its_axes_and_spacing(ndcl, loaded, listed, axes, shape, is_one_block):
    values = random_values(shape, "uint16")
    about = {"spacing": 3.5, "unit": "micron", "finterval": 0.1}
    tifffile.imwrite(
        "a.tif",
        values,
        imagej=True,
        resolution=(2, 4),
        metadata=about | {"axes": axes},
        truncate=is_one_block,
    )
    assert_same(loaded("a.tif"), values.T.swapaxes(0, 1))
    assert listed("a.tif")[0]["spacing"][:2] == [0.25, 0.5]
    ndcl("convert", "a.tif", "b.tif")
    with tifffile.TiffFile("b.tif") as file:
        assert file.series[0].axes == axes
        assert_same(file.asarray(), values)
        assert about.items() <= file.imagej_metadata.items()
        assert file.pages[0].resolution == (2, 4)


def test_pages_of_different_sizes_are_series(ndcl, loaded):
    pages = [random_values(shape, "uint8") for shape in [(8, 9), (4, 5), (8, 9)]]
    with tifffile.TiffWriter("a.tif") as file:
        for page in pages:
            file.write(page, metadata=None)
    assert "several series" in ndcl("convert", "a.tif", "b.npy", status=1).stderr
    assert_same(loaded("a.tif:1"), np.dstack(pages[::2]))
    assert_same(loaded("a.tif:2"), pages[1])


@pytest.mark.parametrize("colours", [2, 16, 200])
def test_a_palette_gives_its_colours(loaded, colours):
    pages = [
        Image.fromarray(random_values((9, 11, 3), "uint8", k)).quantize(colours) for k in (1, 2)
    ]
    pages[0].save("a.tif", save_all=True, append_images=pages[1:], compression="tiff_lzw")
    assert_same(loaded("a.tif"), np.stack([page.convert("RGB") for page in pages], axis=-1))


@pytest.mark.parametrize("is_imagej", [False, True])
def test_a_lookup_table_leaves_the_values_and_travels(ndcl, loaded, is_imagej):
    values = random_values((9, 11), "uint8")
    green = np.outer([0, 257, 0], np.arange(256)).astype("u2")
    table = random_values((3, 256), "uint16") if is_imagej else green
    tifffile.imwrite("a.tif", values, colormap=table, imagej=is_imagej)
    assert_same(loaded("a.tif"), values)
    ndcl("convert", "a.tif", "b.tif")
    with tifffile.TiffFile("b.tif") as file:
        assert_same(file.pages[0].colormap, table)
        assert_same(file.asarray(), values)


def test_a_bit_that_is_black_stays_so(ndcl):
    values = random_values((8, 16), "bool")
    tifffile.imwrite("a.tif", values, photometric="miniswhite")
    ndcl("convert", "a.tif", "b.tif")
    with tifffile.TiffFile("b.tif") as file:
        assert file.pages[0].photometric == 0 and np.array_equal(file.asarray(), values)


@pytest.mark.parametrize(
    ("density", "unit", "spacing"),
    [
        (20000, "CENTIMETER", (0.5, "um")),
        (254, "INCH", (0.1, "mm")),
        (72, "INCH", None),
        (5, "NONE", None),
    ],
)
def test_resolution_tags(ndcl, listed, density, unit, spacing):
    options = {"resolution": (density, density), "resolutionunit": unit, "metadata": None}
    tifffile.imwrite("a.tif", np.ones((8, 8), "u2"), **options)
    ndcl("convert", "a.tif", "b.tif")
    (info,) = listed("b.tif")
    assert ((info["spacing"][0], info["space_unit"]) if "spacing" in info else None) == (
        pytest.approx(spacing)
    )


@pytest.mark.parametrize(
    ("entries", "curve"),
    [
        ("cf=2 c0=1 c1=2 c2=-0.5 c3=0.01", lambda x: 1 + 2 * x - 0.5 * x**2 + 0.01 * x**3),
        ("cf=0 c0=-50 c1=1 zeroclip=true", lambda x: np.maximum(x - 50, 0)),
        ("cf=4 c0=3 c1=0.02", lambda x: 3 * np.exp(0.02 * x)),
        ("cf=5 c0=3 c1=0.5", lambda x: 3 * np.sqrt(x)),
        ("cf=7 c0=1 c1=2 c2=100 c3=5", lambda x: 5 - 4 / (1 + (x / 100) ** 2)),
        ("cf=21", lambda x: np.log10(255 / x)),
        ("cf=22", None),
    ],
)
def test_imagejs_curves(ndcl, loaded, entries, curve):
    values = np.arange(1, 256, dtype="u1").reshape(15, 17)
    text = "\n".join(["ImageJ=1.54f", *entries.split()])
    tifffile.imwrite("a.tif", values, metadata=None, description=text)
    if curve is None:
        assert "calibration function" in ndcl("convert", "a.tif", "b.npy", status=1).stderr
    else:
        assert np.allclose(loaded("a.tif"), curve(values.astype(float)), 1e-6)


def test_a_png_of_several_pieces_is_filtered_across_them(ndcl):
    values = np.random.default_rng(1).integers(0, 1 << 16, (1500, 1501), np.uint16)
    np.save("in.npy", values)
    ndcl("convert", "in.npy", "out.png")
    assert np.array_equal(np.asarray(Image.open("out.png")), values)
