"""A compressed file after a failed copy gives a refusal or the true values."""

import gzip
import lzma
import struct
import subprocess
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
import tifffile
from conftest import BIN
from PIL import Image
from support.peers import assert_same, random_values

# Few distinct values, so that most damage still inflates, to something else.
VALUES = np.random.default_rng(1).integers(0, 40, (75, 90)).astype(float)
WORDS = VALUES.astype("uint16")


def damaged(whole, first, end, seed):
    """Copies with a flipped bit or a run of zeros between those offsets."""
    random = np.random.default_rng(seed)
    for at in [*random.integers(first, end, 8), end - 1]:
        yield whole[:at] + bytes([whole[at] ^ 1 << random.integers(8)]) + whole[at + 1 :]
    for at in [*random.integers(first, end, 3), end - (end - first) // 10]:
        stop = min(end, at + (end - first) // 8)
        yield whole[:at] + bytes(stop - at) + whole[stop:]


def assert_true_or_refused(location, expected, first=0, end=None):
    path = Path(location.split(":")[0])
    whole = path.read_bytes()
    statuses = []
    for data in [whole, *damaged(whole, first, end or len(whole), zlib.crc32(whole[-64:]))]:
        path.write_bytes(data)
        words = [BIN / "ndcl", "convert", location, "out.npy"]
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
        statuses.append(done.returncode)
        if done.returncode == 0:
            assert_same(np.load("out.npy"), expected)
        else:
            assert done.returncode == 1 and done.stderr.startswith("ndcl: cannot read"), done.stderr
    assert statuses[0] == 0 and 1 in statuses


@pytest.mark.parametrize(
    ("name", "variable", "expected"),
    [
        ("x", VALUES, VALUES),
        ("x", VALUES > 20, VALUES > 20),
        ("x", VALUES + 1j * VALUES[::-1], VALUES + 1j * VALUES[::-1]),
        ("x", scipy.sparse.csc_array(VALUES * 1j), VALUES * 1j),
        ("x.a", {"a": VALUES, "b": -VALUES}, VALUES),
        ("x.b", {"a": VALUES[:9], "b": VALUES[:7], "c": "text"}, VALUES[:7]),
        ("x{2}", np.array(["text", VALUES], object), VALUES),
    ],
    ids=["real", "logical", "complex", "sparse", "field", "small field", "cell"],
)
def test_mat_v7(name, variable, expected):
    scipy.io.savemat("a.mat", {"x": variable}, do_compression=True)
    assert_true_or_refused(f"a.mat:{name}", expected, 128)


@pytest.mark.parametrize("order", "<>")
def test_mat_v7_doubles_that_are_stored_as_integers(order):
    def element(kind, data):
        return struct.pack(f"{order}II", kind, len(data)) + data + bytes(-len(data) % 8)

    head = element(6, struct.pack(f"{order}II", 0x806, 0))
    head += element(5, struct.pack(f"{order}II", *VALUES.shape)) + element(1, b"x")
    real = element(3, (-VALUES).astype(f"{order}i2").tobytes("F"))
    packed = zlib.compress(element(14, head + real + element(2, VALUES.astype("u1").tobytes("F"))))
    header = b"MATLAB 5.0".ljust(116) + bytes(8) + struct.pack(f"{order}HH", 0x100, 0x4D49)
    Path("a.mat").write_bytes(header + struct.pack(f"{order}II", 15, len(packed)) + packed)
    assert_true_or_refused("a.mat", VALUES * (-1 + 1j), 128)


def test_a_damaged_variable_hides_no_other_and_leaves_no_default(ndcl, loaded):
    scipy.io.savemat("a.mat", {"tr": 2.0, "s": {"x": VALUES}}, do_compression=True)
    whole = Path("a.mat").read_bytes()
    Path("a.mat").write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    assert loaded("a.mat:tr") == 2
    for location in ("a.mat", "a.mat:s.x"):
        assert "damaged" in ndcl("convert", location, "b.npy", status=1).stderr


def test_mat_v7_3_in_its_chunks_and_their_index(ndcl, loaded):
    np.save("in.npy", VALUES)
    ndcl("convert", "in.npy", "a.mat", "--mat-version", "7.3")
    with h5py.File("a.mat", "r+") as file:
        for name in ("x", "half"):
            stored = file.create_dataset(name, (90, 75), "f8", chunks=(10, 75), compression="gzip")
            stored.attrs["MATLAB_class"] = "double"
        file["x"][:], file["half"][50:] = VALUES.T, VALUES.T[50:]
        chunks = [file["x"].id.get_chunk_info(i) for i in range(9)]
    assert_same(loaded("a.mat:half"), VALUES * (np.arange(90) >= 50))

    whole = Path("a.mat").read_bytes()
    entry = whole.index(struct.pack("<IIQ", chunks[4].size, 0, 40))
    Path("b.mat").write_bytes(whole[:entry] + bytes(40) + whole[entry + 40 :])
    assert "damaged" in ndcl("convert", "b.mat:x", "b.npy", status=1).stderr
    with h5py.File("a.mat") as file:
        first = whole.index(file["x"].id.read_direct_chunk((40, 0))[1])
    assert_true_or_refused("a.mat:x", VALUES, first, first + chunks[4].size)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rowsperstrip": 16},
        {"rowsperstrip": 16, "predictor": True, "byteorder": ">"},
        {"tile": (32, 48), "predictor": True},
        {"compression": "lzma", "rowsperstrip": 40},
    ],
    ids=str,
)
def test_tiff(options):
    tifffile.imwrite("a.tif", WORDS, **{"compression": "zlib"} | options)
    with tifffile.TiffFile("a.tif") as file:
        first = file.pages[0].dataoffsets[0]
    assert_true_or_refused("a.tif", WORDS, first)


def raw_zstd_frame(data, checksum=b""):
    header = struct.pack("<IBB", 0xFD2FB528, 4 * bool(checksum), 0x58)
    return header + (len(data) << 3 | 1).to_bytes(3, "little") + data + checksum


@pytest.mark.parametrize(
    ("scheme", "pack", "spoil"),
    [
        (8, zlib.compress, lambda data: zlib.compress(data)[:-4] + bytes(4)),
        (34925, lzma.compress, lambda data: lzma.compress(data)[:-28] + bytes(28)),
        (50000, raw_zstd_frame, lambda data: raw_zstd_frame(data, bytes(4))),
    ],
    ids=["deflate", "lzma", "zstd"],
)
def test_a_tiff_strip_with_surplus_rows_is_verified_too(ndcl, loaded, scheme, pack, spoil):
    def write(strip):
        form = {"shape": WORDS.shape, "dtype": WORDS.dtype, "compression": "zlib"}
        tifffile.imwrite("a.tif", iter([strip]), rowsperstrip=len(WORDS), **form)
        with tifffile.TiffFile("a.tif", mode="r+") as file:
            file.pages[0].tags["Compression"].overwrite(scheme)

    write(pack(WORDS.tobytes() * 3))
    assert_same(loaded("a.tif"), WORDS)
    write(spoil(WORDS.tobytes() * 3))
    assert "checksum" in ndcl("convert", "a.tif", "b.npy", status=1).stderr


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "u8", "f2", "f4", "f8", "c8", "c16"])
def test_deflated_tiff_of_each_type(loaded, dtype, order):
    values = random_values((21, 10, 3 if order == "<" else 5), dtype)
    predicts = values.dtype.kind in "iu" and dtype != "u8"
    options = {
        "photometric": "rgb",
        "planarconfig": "contig",
        "rowsperstrip": 8,
        "predictor": predicts,
    }
    tifffile.imwrite("a.tif", values, byteorder=order, compression="zlib", **options)
    assert np.array_equal(loaded("a.tif"), values)


def test_deflated_tiff_of_bits_and_with_the_predictor_for_floats(loaded):
    floats = random_values((21, 13), "float32")
    for values, tags in ((floats, {317: 3}), (floats > 0.5, {})):
        Image.fromarray(values).save("a.tif", compression="tiff_adobe_deflate", tiffinfo=tags)
        assert_same(loaded("a.tif"), values)


def test_png(ndcl):
    Image.fromarray(WORDS).save("a.png")
    whole = Path("a.png").read_bytes()
    assert_true_or_refused("a.png", WORDS)

    # Damage from before the chunks were made shows only in the stream's own checksum.
    start = whole.index(b"IDAT")
    pixels = whole[start : -16 - 4]
    chunks = [
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (pixels, b"IDAT" + bytes(4))
    ]
    Path("a.png").write_bytes(whole[: start - 4] + b"".join(chunks) + whole[-12:])
    assert "damaged" in ndcl("convert", "a.png", "b.npy", status=1).stderr


@pytest.mark.parametrize("form", ["plain", "trailing data", "trailing zeros", "several members"])
def test_gzipped_nifti(ndcl, form):
    np.save("in.npy", WORDS)
    ndcl("convert", "in.npy", "a.nii")
    whole = Path("a.nii").read_bytes()
    members = {
        "trailing data": [whole + bytes(1 << 20)],
        "several members": [whole[:200], whole[200:9000], whole[9000:]],
    }.get(form, [whole])
    packed = b"".join(gzip.compress(member, mtime=0) for member in members)
    Path("a.nii.gz").write_bytes(packed + bytes(512 * (form == "trailing zeros")))
    assert_true_or_refused("a.nii.gz", WORDS, 0, len(packed))
