"""NumPy, BART and raw files."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from support.peers import NUMBERS, assert_same, random_values


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("endian", ["<", ">"])
def test_npy_of_every_type(loaded, order, endian):
    for name in ["bool", "float16", *NUMBERS]:
        values = random_values((3, 1, 4, 5), np.dtype(name).newbyteorder(endian))
        np.save("a.npy", np.asarray(values, order=order))
        assert_same(loaded("a.npy"), values.astype("float32") if name == "float16" else values)


@pytest.mark.parametrize(
    "shape",
    [
        (),
        (7,),
        (0, 3),
        (1, 9),
        (2, 300_001),
        (300_001, 2),
        (67, 131, 3, 257),
        (2,) * 16,
        (1, 2053, 2063),
        (128, 70, 601),
    ],
)
@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "int64"])
def test_npy_in_c_order_of_any_shape(loaded, shape, dtype):
    values = random_values(shape, dtype)
    np.save("a.npy", values)
    assert_same(loaded("a.npy"), values)


@pytest.mark.parametrize("version", [(2, 0), (3, 0)])
def test_later_npy_versions(loaded, version):
    with Path("a.npy").open("wb") as file:
        np.lib.format.write_array(file, np.eye(3), version)
    assert_same(loaded("a.npy"), np.eye(3))


@pytest.mark.parametrize(
    ("dtype", "part"), [("U3", "'<U3'"), (object, "'|O'"), ([("shape", "f4")], "records")]
)
def test_npy_without_numbers_is_refused(ndcl, dtype, part):
    np.save("a.npy", np.zeros(2, dtype))
    assert part in ndcl("info", "a.npy", status=1).stderr


def test_real_k_space(loaded, listed, real_data):
    path = real_data / "kspace/sigpy/cartesian_ksp.npy"
    assert_same(loaded(path), np.load(path))
    path = real_data / "kspace/espirit/full.cfl"
    assert_same(loaded(path), np.fromfile(path, "complex64").reshape((1, 230, 180, 8), order="F"))
    assert listed(path.with_suffix(".hdr"))[0]["axes"] == ["x", "y", "z", "coil"]


def test_barts_time_axis_is_ours_both_ways(ndcl, loaded, listed):
    values = random_values((4, 3, 2, 5), "complex64")
    values.T.tofile("a.cfl")
    lengths = "4 3 2 1 1 1 1 1 1 1 5 1 1 1 1 1"
    Path("a.hdr").write_bytes(f"# Dimensions\r\n{lengths} \r\n# Command\r\nones 1\r\n".encode())
    assert listed("a.cfl")[0]["axes"] == ["x", "y", "z", "time"]
    ndcl("convert", "a.cfl", "b.nii")
    assert_same(loaded("b.nii"), values)
    ndcl("convert", "b.nii", "c.cfl")
    assert Path("c.hdr").read_text().splitlines()[1] == lengths
    assert Path("c.cfl").read_bytes() == Path("a.cfl").read_bytes()


def test_raw_needs_a_layout_that_fits(ndcl, loaded):
    values = random_values((4, 3), "int16")
    Path("scan.v01").write_bytes(b"header!" + values.tobytes("F"))
    layout = ("--shape", "4,3", "--dtype", "int16")
    assert_same(loaded("scan.v01", *layout, "--offset", 7), values)
    assert "31 bytes" in ndcl("info", "scan.v01", *layout, status=1).stderr
    assert "--shape" in ndcl("info", "scan.v01", status=1).stderr
    assert "--dtype" in ndcl("info", "scan.v01", "--shape", "4,3", status=2).stderr
    ndcl("convert", "loaded.npy", "out.RAW")
    assert Path("out.RAW").read_bytes() == values.tobytes("F")
    ndcl("compare", "out.RAW", "loaded.npy", *layout)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(ndcl, loaded, listed, save):
    image, other = random_values((50, 60, 7), "complex64"), random_values((4, 5), "int16")
    save("a.npz", image=image, gain=2.0, note=np.array("text"))
    assert [one["dtype"] for one in listed("a.npz")] == ["complex64", "float64", None]
    assert_same(loaded("a.npz"), image)
    save("b.npz", image, **{"a/b": np.asfortranarray(other)})
    assert_same(loaded("b.npz:a/b"), other)
    assert "arr_0" in ndcl("convert", "b.npz", "c.npy", status=1).stderr
    whole = bytearray(Path("a.npz").read_bytes())
    for length in (0, 100, len(whole) // 2, len(whole) - 5):
        Path("cut.npz").write_bytes(whole[:length])
        assert "truncated" in ndcl("convert", "cut.npz", "c.npy", status=1).stderr
    whole[len(whole) // 2] ^= 1
    Path("a.npz").write_bytes(whole)
    assert "damaged" in ndcl("convert", "a.npz", "c.npy", status=1).stderr


def test_npz_whose_header_promises_too_much(ndcl):
    np.save("a.npy", np.zeros((90, 70)))
    false = Path("a.npy").read_bytes().replace(b"(90, 70), }        ", b"(300000, 300000), }")
    with zipfile.ZipFile("a.npz", "w") as archive:
        archive.writestr("x.npy", false)
    assert "truncated" in ndcl("convert", "a.npz:x", "b.npy", status=1).stderr


def test_a_cfl_needs_no_extension_and_recon_prints_its_shape(ndcl, listed):
    ndcl("convert", ROOT / "data/kspace.mat", "k.cfl", "--axes", "x,y,coil")
    ndcl("maps", "k", "sens", "--sets", "2")
    message = ndcl("recon", "k", "image", "--maps", "sens", "combine").stderr
    shape = listed("image")[0]["shape"]
    assert shape[2:] == [1, 1, 2] and f"image.cfl ({'x'.join(map(str, shape))} " in message
    assert Path("image.hdr").read_text().splitlines()[1].split()[:5] == list(map(str, shape))
    ndcl("convert", "image", "abs")
    ndcl("run", "abs", "b", "abs")
    assert listed("b.cfl")[0]["shape"] == shape
    assert "would replace the k-space" in ndcl("recon", "k", "k", "rss", status=2).stderr
