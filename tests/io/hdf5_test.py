"""Plain HDF5 against h5py."""

import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.peers import NUMBERS, assert_same, random_values


@pytest.mark.parametrize("dtype", [*NUMBERS, "bool"])
def test_every_type_goes_both_ways(ndcl, dtype):
    values = random_values((5, 6, 7), dtype)
    with h5py.File("a.h5", "w") as file:
        file["plain"] = values
        file["swapped"] = values.astype(values.dtype.newbyteorder(">"))
        file.create_dataset("packed", data=values, chunks=(2, 4, 3), compression="gzip")
    for name, options in (("plain", []), ("swapped", []), ("packed", ["--compress"])):
        ndcl("convert", f"a.h5:{name}", f"b.h5:one group/{name}", *options)
    with h5py.File("b.h5") as file:
        assert len(file["one group"]) == 3 and file["one group/packed"].compression == "gzip"
        for dataset in file["one group"].values():
            assert_same(dataset[()], values)


def test_names_and_what_is_listed(ndcl, loaded, listed):
    values = random_values((4, 5), "float32").astype("float16")
    with h5py.File("other.h5", "w") as file:
        file["far"] = np.arange(6).reshape(2, 3)
    with h5py.File("a.h5", "w") as file:
        file["t:0/é.x"], file["gain"], file["note"], file["none"] = (
            values,
            2.5,
            "text",
            np.zeros((0, 3)),
        )
        file["t:0/loop"], file["link"] = file["t:0"], h5py.ExternalLink("other.h5", "far")
    assert [one["name"] for one in listed("a.h5")] == ["gain", "none", "note", "t:0/é.x"]
    assert [one["name"] for one in listed("a.h5:t:0")] == ["t:0/é.x"]
    for location in ("a.h5", "a.h5:t:0/é.x", "a.h5:/t:0/é.x"):
        assert_same(loaded(location), values.astype("float32"))
    assert loaded("a.h5:gain") == 2.5 and loaded("a.h5:none").shape == (0, 3)
    assert_same(loaded("a.h5:link"), np.arange(6).reshape(2, 3))
    assert "'note' is text" in ndcl("convert", "a.h5:note", "b.npy", status=1).stderr
    assert "t:0/é.x" in ndcl("convert", "a.h5:absent", "b.npy", status=1).stderr


def test_writing_keeps_the_other_datasets(ndcl):
    values = random_values((4, 5), "float32")
    with h5py.File("a.h5", "w") as file:
        file["raw/image"], file["note"] = values, "kept"
    ndcl("run", "a.h5", "a.h5", "--save", "in=a.h5", "keep", "as=same", "abs", status=0)
    before = Path("a.h5").read_bytes()
    for name in ("raw", "note"):
        assert "not replaced" in ndcl("convert", "a.h5:in", f"a.h5:{name}", status=1).stderr
    ndcl("convert", "a.h5:in", "a.h5:raw/image", "--no-clobber", status=1)
    assert Path("a.h5").read_bytes() == before
    with h5py.File("a.h5") as file:
        assert file["note"][()] == b"kept"
        assert_same(file["raw/image"][()], abs(values))
        assert_same(file["in"][()], values)


def test_labels_and_fijis_voxel_size(ndcl, listed):
    with h5py.File("a.h5", "w") as file:
        file["x"] = np.zeros((3, 4, 5))
        file["x"].attrs["element_size_um"] = [2, 0.5, 0.25]
    ndcl("run", "a.h5", "b.h5", "permute", "order=2,1,0")
    (info,) = listed("b.h5")
    assert (info["axes"], info["spacing"]) == (["x", "y", "z"], [0.25, 0.5, 2])
    with h5py.File("b.h5") as file:
        assert [dimension.label for dimension in file["x"].dims] == ["x", "y", "z"]
        assert list(file["x"].attrs["element_size_um"]) == [2, 0.5, 0.25]


def test_what_cannot_be_read_says_why(ndcl):
    values = random_values((90, 70), "uint8") // 64
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("lzf", data=values, compression="lzf")
        file.create_dataset("huge", (10**6, 10**6), "f8", chunks=True)
        chunk = file.create_dataset("gzip", data=values, compression="gzip").id.get_chunk_info(0)
    with Path("a.h5").open("r+b") as file:
        file.seek(chunk.byte_offset + chunk.size // 2)
        file.write(struct.pack("<I", 0x12345678))
    for name, part in (("lzf", "lzf"), ("huge", "more than it stores"), ("gzip", "damaged")):
        assert part in ndcl("convert", f"a.h5:{name}", "b.npy", status=1).stderr
