"""MRC against mrcfile."""

import io
import struct
from pathlib import Path

import mrcfile
import numpy as np
import pytest
import tifffile
from PIL import Image
from support.peers import assert_same, random_values

FIELDS = [
    "nx",
    "ny",
    "nz",
    "nxstart",
    "nystart",
    "nzstart",
    "mapc",
    "mapr",
    "maps",
    "ispg",
    "origin",
]


def assert_alike(path, original):
    report = io.StringIO()
    assert mrcfile.validate(path, report), report.getvalue()
    with mrcfile.open(path) as ours, mrcfile.open(original, permissive=True) as theirs:
        assert ours.data.shape == theirs.data.shape and np.array_equal(ours.data, theirs.data)
        assert ours.voxel_size.item() == pytest.approx(theirs.voxel_size.item())
        assert ours.header.cellb.item() == pytest.approx(theirs.header.cellb.item())
        assert [ours.header[f].item() for f in FIELDS] == [theirs.header[f].item() for f in FIELDS]
        if not np.iscomplexobj(ours.data):
            assert ours.header.dmax == ours.data.max() and ours.header.rms > 0


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["int8", "int16", "uint16", "float16", "float32", "complex64"])
def test_every_mode_goes_both_ways(ndcl, loaded, listed, dtype, order):
    wide = dtype.replace("float16", "float32")
    values = random_values((5, 6, 7), wide).astype(dtype)
    with mrcfile.new("a.mrc", values.astype(values.dtype.newbyteorder(order))) as file:
        file.voxel_size, file.header.origin = (1.5, 2, 2.5), (3, -8, 10)
        file.set_extended_header(np.ones(37, "u1"))
        file.header.exttyp = b"MRCO"
    assert_same(loaded("a.mrc"), values.T.astype(wide))
    (info,) = listed("a.mrc")
    assert (info["spacing"], info["space_unit"]) == ([1.5, 2, 2.5], "angstrom")
    assert (info["axes"], info["origin"]) == (["x", "y", "z"], [3, -8, 10])
    ndcl("convert", "a.mrc", "b.map")
    assert_alike("b.map", "a.mrc")


def test_axis_order_start_and_cell(ndcl, listed):
    with mrcfile.new("a.map", random_values((5, 6, 7), "float32")) as file:
        header = file.header
        header.mapc, header.mapr, header.maps, header.ispg = 3, 1, 2, 19
        header.mx, header.my, header.mz, header.cella = 6, 5, 7, (6, 10, 21)
        header.nxstart, header.nystart, header.nzstart = -2, 3, 4
    (info,) = listed("a.map")
    assert (info["axes"], info["spacing"], info["origin"]) == (list("zxy"), [3, 1, 2], [3, 8, -6])
    with mrcfile.open("a.map", "r+") as file:
        file.header.cellb = (80, 100, 120)
    ndcl("convert", "a.map", "b.mrc")
    assert_alike("b.mrc", "a.map")
    ndcl("run", "a.map", "c.map", "crop", "start=2,1,0", "flip", "axes=1")
    with mrcfile.open("c.map") as file:
        assert file.nstart.item() == (0, 4, 4)


@pytest.mark.parametrize("shape", [(6, 7), (5, 6, 7), (2, 5, 6, 7)])
def test_images_and_stacks_stay_so(ndcl, listed, shape):
    with mrcfile.new("a.mrc", random_values(shape, "int16")) as file:
        if len(shape) == 3:
            file.set_image_stack()
        file.voxel_size = 0.83
    assert ("time" in listed("a.mrc")[0]["axes"]) or len(shape) == 2
    ndcl("convert", "a.mrc", "b.mrc")
    assert_alike("b.mrc", "a.mrc")


def test_a_tiff_movie_keeps_its_rows_and_is_aligned(ndcl):
    image = random_values((32, 48), "uint8")
    movie = np.stack([np.roll(image, (t, -2 * t), (0, 1)) for t in range(5)])
    tifffile.imwrite("a.tif", movie, photometric="minisblack")
    ndcl("convert", "a.tif", "a.mrcs")
    assert_same(mrcfile.read("a.mrcs"), movie.astype("uint16"))
    ndcl("convert", "a.mrcs", "b.tif")
    assert_same(tifffile.imread("b.tif"), movie.astype("uint16"))
    ndcl("show", "a.mrcs", "a.png")
    assert Image.open("a.png").width > Image.open("a.png").height
    ndcl("run", "a.mrcs", "b.mrcs", "align")
    aligned = mrcfile.read("b.mrcs")[:, 10:-10, 10:-10]
    assert abs(aligned - aligned[0]).max() < 0.5


def test_imods_modes(loaded):
    def write(mode, body, stamp=0):
        header = bytearray(1024)
        header[:16], header[152:156] = struct.pack("<4i", 3, 2, 1, mode), struct.pack("<i", stamp)
        Path("a.mrc").write_bytes(header + body)

    write(0, bytes([0, 1, 2, 200, 4, 5]), 1146047817)
    assert loaded("a.mrc").T.tolist() == [[0, 1, 2], [200, 4, 5]]
    write(101, bytes([0x21, 0x03, 0xF4, 0x06]))
    assert loaded("a.mrc").T.tolist() == [[1, 2, 3], [4, 15, 6]]
    write(3, np.arange(-6, 6, dtype="<i2").tobytes())
    assert loaded("a.mrc").T.ravel().tolist() == [complex(n, n + 1) for n in range(-6, 6, 2)]


def test_a_real_map_and_a_type_that_it_cannot_hold(ndcl, real_data):
    path = real_data / "microscopy/EMD-3197.map"
    ndcl("convert", path, "b.mrc")
    assert_alike("b.mrc", path)
    assert "cast to=float32" in ndcl("run", path, "c.mrc", "cast", "to=float64", status=1).stderr


@pytest.mark.parametrize(
    ("name", "group", "depth", "last"),
    [
        ("a.mrc", 0, 5, "z"),
        ("a.rec", 0, 5, "z"),
        ("a.ccp4", 1, 5, "z"),
        ("a.map.gz", 1, 5, "z"),
        ("a.mrc", 0, 1, "time"),
        ("a.mrcs", 0, 5, "time"),
        ("a.mrcs", 1, 5, "time"),
        ("a.st", 0, 5, "time"),
        ("a.ali", 0, 5, "time"),
    ],
)
def test_volumes_and_stacks_by_mz_and_ending(ndcl, listed, name, group, depth, last):
    values = random_values((5, 6, 7), "float32")
    with mrcfile.new(name, values, compression="gzip" if name.endswith("gz") else None) as file:
        file.header.ispg, file.header.mz = group, depth
        file.voxel_size = 1.5
    (info,) = listed(name)
    assert (info["axes"][2], info["spacing"][2]) == (last, 1.5 if last == "z" else None)
    assert listed(name, "--axes", "x,y,z")[0]["spacing"] == [1.5] * 3
    ndcl("convert", name, "b" + name)
    with mrcfile.open("b" + name) as file:
        assert_same(file.data, values)
        assert file.header.mz == (5 if last == "z" else 1) and file.voxel_size.z == 1.5


def test_old_bytes_are_unsigned_by_their_range(loaded):
    values = random_values((3, 4, 5), "uint8")
    with mrcfile.new("a.mrc", values.view("i1")) as file:
        file.header.nversion, file.header.dmin, file.header.dmax = 0, values.min(), values.max()
    assert_same(loaded("a.mrc"), values.T)


@pytest.mark.parametrize(
    ("steps", "kept"),
    [
        ("negate", slice(None)),
        ("crop start=1,1,0", slice(None)),
        ("crop start=0,0,2 shape=6,6,3", slice(2, 5)),
        ("crop shape=6,6,3 start=0,0,0", slice(3)),
        ("flip axes=2", slice(None, None, -1)),
        ("reduce op=mean axes=2", slice(0)),
    ],
)
def test_each_section_keeps_its_tilt(ndcl, steps, kept):
    tilts = np.arange(-3000, 4000, 1000, dtype="<i2")
    with mrcfile.new("a.mrc", random_values((7, 6, 6), "float32")) as file:
        file.set_extended_header(tilts)
        file.header.exttyp, file.header.ispg = b"SERI", 0
    with Path("a.mrc").open("r+b") as file:
        file.seek(128)
        file.write(struct.pack("<2h", 2, 1))
    ndcl("run", "a.mrc", "a.mrc", *steps.split())
    with mrcfile.open("a.mrc") as file:
        assert file.extended_header.tobytes() == tilts[kept].tobytes()
        assert file.header.dmax == file.data.max()
        assert not tilts[kept].size or file.header.exttyp == b"SERI"


def test_a_crystal_keeps_its_cell_or_loses_its_symmetry(ndcl):
    with mrcfile.new("a.map", random_values((7, 9, 11), "float32")) as file:
        header = file.header
        header.ispg, header.mx, header.my, header.mz, header.cella = 4, 8, 6, 10, (16, 12, 20)
        file.set_extended_header(np.array([b"X,Y,Z".ljust(80), b"-X,Y+1/2,-Z".ljust(80)]))
        header.exttyp = b"CCP4"
    for steps, group in (("crop start=1,2,3", 4), ("flip axes=0", 1), ("resize shape=7,7,7", 1)):
        ndcl("run", "a.map", "b.map", *steps.split())
        with mrcfile.open("b.map") as file:
            assert (file.header.ispg, file.header.nsymbt) == (group, 160 if group == 4 else 0)
            assert group == 1 or file.header.cella.item() == (16, 12, 20)
