"""Each format that is read or written in parts gives the whole run's values."""

import gzip
from pathlib import Path

import h5py
import nibabel
import numpy as np
import pytest
import tifffile
from support.peers import assert_same, random_values

FORMS = ["b.nii.gz", "b.tif", "b.ome.tif --compress", "b.h5", "b.h5 --compress", "b.mrc"]


def in_slabs(ndcl, source, *output, memory, steps):
    ndcl("run", source, "whole.npy", *steps.split())
    message = ndcl("run", source, *output, "--memory", memory, *steps.split()).stderr
    assert " slabs" in message
    return np.load("whole.npy")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("axes", [(0, 1, 2), (1, 2, 3)])
def test_in_and_out(ndcl, loaded, form, axes):
    np.save("a.npy", random_values((41, 37, 23, 19), "float32"))
    name, *options = form.split()
    ndcl("convert", "a.npy", "a" + name, *options)
    steps = "flip axes=" + ",".join(map(str, axes))
    expected = in_slabs(ndcl, "a" + name, name, *options, memory="1500K", steps=steps)
    assert_same(expected, np.flip(np.load("a.npy"), axes))
    assert_same(loaded(name), expected)


def test_tiles_and_chunks_that_slabs_cut_through(ndcl):
    values = random_values((3, 150, 170), "uint16")
    options = {"photometric": "minisblack", "tile": (32, 48), "compression": "zlib"}
    tifffile.imwrite("a.tif", values, **options)
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("x", data=values.transpose(1, 2, 0), chunks=(32, 48, 2))
    for source in ("a.tif", "a.h5"):
        expected = in_slabs(ndcl, source, "b.npy", memory="60K", steps="max size=3")
        assert_same(np.load("b.npy"), expected)


@pytest.mark.parametrize("members", [1, 3])
def test_a_long_gzip_stream_is_read_in_any_order_and_verified(ndcl, members):
    values = random_values((128, 128, 40, 10), "int16") // 256
    whole = nibabel.Nifti1Image(values, np.eye(4)).to_bytes()
    pieces = np.array_split(np.frombuffer(whole, "u1"), members)
    packed = bytearray(b"".join(gzip.compress(piece, 1) for piece in pieces))
    Path("a.nii.gz").write_bytes(packed)
    in_slabs(ndcl, "a.nii.gz", "b.npy", memory="8M", steps="flip axes=3")
    assert_same(np.load("b.npy"), values[..., ::-1])
    packed[-6] ^= 1
    Path("a.nii.gz").write_bytes(packed)
    assert "damaged" in ndcl("run", "a.nii.gz", "c.npy", "--memory", "8M", "abs", status=1).stderr
