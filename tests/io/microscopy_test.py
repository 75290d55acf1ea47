"""OME-TIFF, tifffile's and vendors' TIFFs and folders of planes, against tifffile."""

import shutil
import struct
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from support.peers import NUMBERS, assert_same, random_values

GRAY = {"photometric": "minisblack"}


def in_our_order(values, axes):
    return values.transpose([axes.index(axis) for axis in "YXCSZT" if axis in axes])


def as_tifffile_sees(path, index=0):
    with tifffile.TiffFile(path) as file:
        series = file.series[index]
        return in_our_order(series.asarray(), series.axes)


def write_by_hand(body, tags, tail=b""):
    """One page, whose values start at byte 8 and whose tags are (code, type, count, value)."""
    entries = b"".join(struct.pack("<HHII", *tag) for tag in sorted(tags))
    head = b"II*\0" + struct.pack("<I", 8 + len(body) + len(tail))
    Path("a.tif").write_bytes(
        head + body + tail + struct.pack("<H", len(tags)) + entries + bytes(4)
    )


def page_tags(height, width, bits, size):
    shorts = {258: bits, 259: 1, 262: 1, 277: 1}
    longs = {256: width, 257: height, 273: 8, 278: height, 279: size}
    return [(c, 3, 1, v) for c, v in shorts.items()] + [(c, 4, 1, v) for c, v in longs.items()]


def ome_xml(pixels, content):
    return (
        '<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">'
        f'<Image ID="Image:0"><Pixels ID="Pixels:0" Type="uint16" SizeX="9" SizeY="8" {pixels}>'
        f"{content}</Pixels></Image></OME>"
    )


@pytest.mark.parametrize("axes", ["".join(order) + "YX" for order in permutations("CZT")])
def test_ome_goes_both_ways_in_any_order(ndcl, loaded, listed, axes):
    values = random_values([{"C": 2, "Z": 3, "T": 4, "Y": 8, "X": 9}[a] for a in axes], "uint16")
    names = ["DAPI", 'µ <&> "x"']
    metadata = {"axes": axes, "Channel": {"Name": names}, "PhysicalSizeX": 0.2}
    metadata |= {"PhysicalSizeY": 0.25, "PhysicalSizeZ": 1500, "PhysicalSizeZUnit": "nm"}
    metadata |= {"TimeIncrement": 2, "TimeIncrementUnit": "min"}
    tifffile.imwrite("a.ome.tif", values, metadata=metadata, **GRAY)
    assert_same(loaded("a.ome.tif"), in_our_order(values, axes))
    (info,) = listed("a.ome.tif")
    assert info["axes"] == ["y", "x", "channel", "z", "time"] and info["channels"] == names
    assert info["spacing"] == pytest.approx([0.25, 0.2, None, 1.5, 120])

    ndcl("convert", "a.ome.tif", "b.ome.tif")
    assert_same(as_tifffile_sees("b.ome.tif"), in_our_order(values, axes))
    with tifffile.TiffFile("b.ome.tif") as file:
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [channel["Name"] for channel in pixels["Channel"]] == names
    assert (pixels["PhysicalSizeX"], pixels["PhysicalSizeZUnit"]) == (0.2, "µm")
    assert (pixels["PhysicalSizeZ"], pixels["TimeIncrement"]) == pytest.approx((1.5, 120))


@pytest.mark.parametrize(
    ("steps", "names"),
    [
        ("mean axes=space", ["a", "b", "c"]),
        ("flip axes=channel", ["c", "b", "a"]),
        ("crop axes=channel start=1 shape=1", None),
        ("crop axes=channel start=1 shape=2", ["b", "c"]),
        ("reduce op=max axes=channel", None),
    ],
)
def test_channel_names_follow_their_channels(ndcl, listed, steps, names):
    metadata = {"axes": "CYX", "Channel": {"Name": ["a", "b", "c"]}}
    tifffile.imwrite("a.ome.tif", random_values((3, 8, 9), "uint8"), metadata=metadata, **GRAY)
    ndcl("run", "a.ome.tif", "b.ome.tif", *steps.split())
    assert listed("b.ome.tif")[0].get("channels") == names


def test_ome_series_and_pyramids(ndcl, loaded, listed):
    first, second = random_values((2, 32, 48), "uint16"), random_values((20, 30, 3), "uint8")
    with tifffile.TiffWriter("a.ome.tif") as file:
        file.write(first, subifds=1, tile=(16, 16), metadata={"axes": "ZYX"}, **GRAY)
        file.write(first[:, ::2, ::2], subfiletype=1, tile=(16, 16), **GRAY)
        file.write(second, photometric="rgb")
    assert [(one["name"], one["shape"]) for one in listed("a.ome.tif")] == [
        ("1", [32, 48, 2]),
        ("2", [20, 30, 3]),
    ]
    assert_same(loaded("a.ome.tif:1"), in_our_order(first, "ZYX"))
    assert_same(loaded("a.ome.tif:2"), second)
    assert "several series" in ndcl("convert", "a.ome.tif", "b.npy", status=1).stderr
    assert "no series '3'" in ndcl("convert", "a.ome.tif:3", "b.npy", status=1).stderr
    before = Path("a.ome.tif").read_bytes()
    ndcl("convert", "a.ome.tif:2", "a.ome.tif", status=2)
    assert Path("a.ome.tif").read_bytes() == before


def test_ome_colours_of_several_channels_and_a_folded_axis(loaded):
    values = random_values((4, 2, 8, 9, 3), "uint8")
    tifffile.imwrite("a.ome.tif", values, photometric="rgb", metadata={"axes": "ZCYXS"})
    assert_same(loaded("a.ome.tif"), values.transpose(2, 3, 1, 4, 0).reshape(8, 9, 6, 4))
    values = random_values((2, 5, 3, 8, 9), "uint8")
    tifffile.imwrite("b.ome.tif", values, metadata={"axes": "THZYX"}, **GRAY)
    assert_same(loaded("b.ome.tif"), values.transpose(3, 4, 2, 0, 1))


@pytest.mark.parametrize("has_companion", [False, True])
def test_a_set_of_ome_files(ndcl, loaded, has_companion):
    values = random_values((2, 3, 8, 9), "uint16")
    data = "".join(
        f'<TiffData FirstC="{c}" PlaneCount="3">'
        f'<UUID FileName="c{c}.ome.tif">u{c}</UUID></TiffData>'
        for c in range(2)
    )
    xml = ome_xml('DimensionOrder="XYZCT" SizeZ="3" SizeC="2" SizeT="1"', data)
    Path("set").mkdir()
    if has_companion:
        Path("set/a.companion.ome").write_text(xml)
        xml = '<OME UUID="u"><BinaryOnly MetadataFile="a.companion.ome" UUID="v"/></OME>'
    for c in range(2):
        tifffile.imwrite(f"set/c{c}.ome.tif", values[c], description=xml, metadata=None, **GRAY)
    for path in ("set/c0.ome.tif", "set/c1.ome.tif", "set"):
        assert_same(loaded(path), in_our_order(values, "CZYX"))
    Path("set/c0.ome.tif").unlink()
    assert "'c0.ome.tif' is missing" in ndcl("info", "set/c1.ome.tif", status=1).stderr


@pytest.mark.parametrize(
    ("sizes", "content", "part"),
    [
        ('SizeZ="4"', "<TiffData/>", "3 of the 4 planes"),
        ('SizeZ="4000000000"', "<TiffData/>", "the most is"),
        ('SizeZ="3"', "<TiffData>", "OME-XML is damaged"),
        (
            'SizeZ="3"',
            '<TiffData><UUID FileName="../b.tif"/></TiffData><TiffData/>',
            "within its folder",
        ),
    ],
)
def test_ome_that_does_not_fit_its_pages_is_refused(ndcl, sizes, content, part):
    xml = ome_xml(f'DimensionOrder="XYZCT" {sizes}', content)
    tifffile.imwrite("a.tif", np.zeros((3, 8, 9), "u2"), description=xml, metadata=None, **GRAY)
    assert part in ndcl("info", "a.tif", status=1).stderr


def test_real_files_under_any_name(ndcl, loaded, real_data):
    paths = sorted((real_data / "microscopy").rglob("*.tif"))
    assert len(paths) >= 9
    for path in paths:
        shutil.copy(path, "renamed.tif")
        with tifffile.TiffFile(path) as file:
            axes = file.series[0].axes.replace("Q", "Z").replace("I", "Z")
            expected = in_our_order(file.asarray(), axes)
        assert_same(loaded("renamed.tif").squeeze(), expected)
        ndcl("convert", path, "b.ome.tif", "--compress")
        assert_same(as_tifffile_sees("b.ome.tif"), expected)


@pytest.mark.parametrize(
    ("axes", "shape", "options"),
    [
        ("TZYX", (5, 6, 8, 9), GRAY),
        ("TZYX", (5, 6, 8, 9), GRAY | {"truncate": True}),
        ("CTZYX", (2, 3, 4, 8, 9), GRAY | {"compression": "zlib", "rowsperstrip": 3}),
        ("ZYXC", (5, 8, 9, 2), GRAY),
        ("ZXY", (5, 8, 9), GRAY | {"byteorder": ">"}),
        ("ZSYX", (5, 3, 40, 50), {"photometric": "rgb", "planarconfig": 2, "tile": (16, 32)}),
        ("ZYX", (5, 8, 9), GRAY | {"volumetric": True}),
    ],
)
def test_shaped_files(loaded, axes, shape, options):
    values = random_values(shape, "int16")
    tifffile.imwrite("a.tif", values, metadata={"axes": axes, "gain": np.nan}, **options)
    assert_same(loaded("a.tif"), in_our_order(values, axes))


def test_shaped_files_without_axes_and_appended_frames(loaded, listed):
    values = random_values((5, 6, 8, 9), "uint16")
    tifffile.imwrite("a.tif", values, **GRAY)
    assert_same(loaded("a.tif"), values.transpose(2, 3, 1, 0))
    assert listed("a.tif")[0]["axes"] == ["y", "x", "unknown", "unknown"]
    for frame in values[0]:
        tifffile.imwrite("b.tif", frame, append=True)
    assert_same(loaded("b.tif"), values[0].transpose(1, 2, 0))


@pytest.mark.parametrize("name", ["b.tif", "b.ome.tif"])
@pytest.mark.parametrize("dtype", NUMBERS)
def test_each_type_is_written_under_a_header_that_holds_it(ndcl, listed, name, dtype):
    values = random_values((8, 9, 2, 3, 4), dtype)
    np.save("a.npy", values)
    ndcl("convert", "a.npy", name, "--axes", "y,x,channel,z,time", "--spacing", "2,3,1,4,5")
    assert_same(as_tifffile_sees(name), values)
    assert listed(name)[0]["spacing"] == pytest.approx([2, 3, None, 4, 5])
    with tifffile.TiffFile(name) as file:
        assert file.is_imagej == (
            name == "b.tif" and dtype in ("uint8", "int16", "uint16", "float32")
        )


@pytest.mark.parametrize("bits", [2, 4, 10, 12, 14])
def test_packed_samples(loaded, bits):
    values = np.random.default_rng(bits).integers(0, 1 << bits, (7, 11))
    digits = values[..., None] >> np.arange(bits)[::-1] & 1
    body = np.packbits(digits.reshape(7, -1).astype("u1"), axis=1).tobytes()
    write_by_hand(body, page_tags(7, 11, bits, len(body)))
    assert_same(loaded("a.tif"), values.astype("uint8" if bits < 8 else "uint16"))


def test_min_is_white_stays_so(ndcl):
    values = random_values((8, 9), "uint8")
    tifffile.imwrite("a.tif", values, photometric="miniswhite")
    ndcl("convert", "a.tif", "b.tif")
    with tifffile.TiffFile("b.tif") as file:
        assert file.pages[0].photometric == tifffile.PHOTOMETRIC.MINISWHITE
        assert_same(file.asarray(), values)


@pytest.mark.parametrize(("c0", "c1", "dtype"), [(-32768, 1, "int16"), (-10, 0.5, "float32")])
def test_imagejs_calibration(loaded, c0, c1, dtype):
    values = random_values((8, 9), "uint16")
    text = f"ImageJ=1.54f\ncf=0\nc0={c0}\nc1={c1}\n"
    tifffile.imwrite("a.tif", values, metadata=None, description=text)
    assert_same(loaded("a.tif"), (c0 + c1 * values.astype(float)).astype(dtype))


@pytest.mark.parametrize(
    ("units", "spacing", "names"),
    [
        ({"unit": "nm", "tunit": "min"}, [0.5, 0.5, 250, 300], ("nm", "s")),
        ({"unit": "cm", "tunit": "hr"}, [5, 5, 2500, 18000], ("mm", "s")),
        ({"unit": "microns", "zunit": "nm", "tunit": "msec"}, [0.5, 0.5, 0.25, 5], ("um", "ms")),
        ({"unit": "/u00C5", "yunit": "nm"}, [5, 0.5, 250, 5], ("angstrom", "s")),
        ({"unit": "pixel"}, [0.5, 0.5, 250, 5], ("unknown", "s")),
    ],
)
def test_imagejs_units(ndcl, listed, units, spacing, names):
    metadata = {"axes": "TZYX", "spacing": 250, "finterval": 5} | units
    values = np.zeros((2, 3, 8, 9), "uint8")
    tifffile.imwrite("a.tif", values, imagej=True, resolution=(2, 2), metadata=metadata)
    # Some versions of tifffile would double a backslash.
    Path("a.tif").write_bytes(Path("a.tif").read_bytes().replace(b"/u00C5", b"\\u00C5"))
    ndcl("convert", "a.tif", "b.tif")
    for (info,) in (listed("a.tif"), listed("b.tif")):
        assert info["spacing"] == pytest.approx(spacing)
        assert (info["space_unit"], info["time_unit"]) == names


def test_metamorphs_planes_are_read_whole_or_refused(ndcl, loaded):
    values = random_values((5, 8, 10), "uint16")
    tags = [*page_tags(8, 10, 16, 160), (33629, 5, 5, 808)]
    write_by_hand(values.tobytes(), tags, np.ones(30, "<u4").tobytes())
    assert_same(loaded("a.tif"), values.transpose(1, 2, 0))
    tifffile.imwrite("b.tif", values, volumetric=True, compression="zlib", metadata=None, **GRAY)
    assert "5 planes in one page" in ndcl("info", "b.tif", status=1).stderr


@pytest.mark.parametrize(
    "tag",
    [
        (274, 3, 1, 0),
        (296, 3, 1, 9),
        (305, 2, 40, 10**6),
        (282, 5, 1, 10**6),
        (65000, 99, 1, 0),
        (280, 2, 1, 0),
        (281, 3, 0, 0),
        (340, 3, 5, 8),
        (341, 2, 1, 0),
        (338, 3, 1, 77),
    ],
)
def test_a_flaw_in_another_tag_refuses_nothing(loaded, tag):
    values = random_values((8, 10), "uint8")
    write_by_hand(values.tobytes(), [*page_tags(8, 10, 8, 80), tag])
    assert_same(loaded("a.tif"), values)


@pytest.mark.parametrize("extension", ["tif", "png"])
def test_a_numbered_folder_is_a_stack(ndcl, loaded, extension):
    values = random_values((8, 9, 12), "uint8")
    Path("scan").mkdir()
    for z in range(12):
        Image.fromarray(values[..., z]).save(f"scan/run2_z{z + 1}_c1.{extension}")
    for other in (f"._run2_z1_c1.{extension}", "notes.txt"):
        Path("scan", other).write_text("not a plane")
    assert_same(loaded("scan"), values)
    ndcl("run", "scan/", "b.npy", "--memory", "600", "scale", "by=1")
    assert np.array_equal(np.load("b.npy"), values)
    Image.fromarray(values[1:, :, 0]).save(f"scan/run2_z13_c1.{extension}")
    assert "is 7x9 uint8" in ndcl("info", "scan", status=1).stderr
    Path(f"scan/run2_z7_c1.{extension}").rename(f"scan/run2_z7_c2.{extension}")
    assert "just one number" in ndcl("info", "scan", status=1).stderr
    Path(f"scan/run2_z7_c2.{extension}").unlink()
    assert "plane 7 is missing" in ndcl("info", "scan", status=1).stderr


@pytest.mark.parametrize(
    ("name", "content", "tool"),
    [
        ("IM0001", bytes(128) + b"DICM", "dcm2niix"),
        ("series/1.dcm", b"", "dcm2niix"),
        ("meas.dat", struct.pack("<IIIIQ", 0, 2, 7, 8, 10240), "siemens_to_ismrmrd"),
        ("meas.dat", struct.pack("<II", 9000, 6) + b"Config\0", "siemens_to_ismrmrd"),
        ("store/.zarray", b"{}", "zarr"),
        ("a.czi", b"", "bfconvert"),
        ("a.ND2", b"", "bfconvert"),
        ("a.lif", b"", "bfconvert"),
    ],
)
def test_a_foreign_format_names_its_converter(ndcl, name, content, tool):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content)
    assert tool in ndcl("info", Path(name).parts[0], status=1).stderr
