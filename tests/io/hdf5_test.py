"""Plain HDF5 against h5py."""

import json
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
        file["far"] = 6
    with h5py.File("a.h5", "w") as file:
        file["t:0/é.x"], file["gain"], file["note"], file["none"] = (
            values,
            2.5,
            "text",
            np.zeros((0, 3)),
        )
        file["t:0/loop"], file["link"] = file["t:0"], h5py.ExternalLink("other.h5", "far")
    assert [one["name"] for one in listed("a.h5")] == ["gain", "link", "none", "note", "t:0/é.x"]
    assert [one["name"] for one in listed("a.h5:t:0")] == ["t:0/é.x"]
    for location in ("a.h5", "a.h5:t:0/é.x", "a.h5:/t:0/é.x"):
        assert_same(loaded(location), values.astype("float32"))
    assert loaded("a.h5:gain") == 2.5 and loaded("a.h5:none").shape == (0, 3)
    assert loaded("a.h5:link") == 6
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
        file.create_dataset("odd", (4, 4), "u1", compression=32999, allow_unknown_filter=True)
        file.create_dataset("huge", (10**6, 10**6), "f8", chunks=True)
        chunk = file.create_dataset("gzip", data=values, compression="gzip").id.get_chunk_info(0)
    with Path("a.h5").open("r+b") as file:
        file.seek(chunk.byte_offset + chunk.size // 2)
        file.write(struct.pack("<I", 0x12345678))
    for name, part in (
        ("odd", "filter 32999"),
        ("huge", "more than it stores"),
        ("gzip", "damaged"),
    ):
        assert part in ndcl("convert", f"a.h5:{name}", "b.npy", status=1).stderr


def test_attributes_travel_while_they_are_true(ndcl):
    attributes = {
        "exposure": 20,
        "who": "Zoë",
        "fixed": np.bytes_("abc"),
        "table": np.array([(1, 2.5)], "i2,f8"),
        "long": np.arange(20000.0),
        "resolution": [4, 4],
        "_FillValue": np.int16(-1),
    }
    with h5py.File("a.h5", "w") as file:
        file.attrs["study"] = 7
        dataset = file.create_dataset("x", data=random_values((6, 8), "int16"), track_order=True)
        dataset.attrs.update(attributes | {"none": h5py.Empty("f4")})
        dataset.dims[0].label, dataset.dims[1].label = "latitude", "t"
    ndcl("run", "a.h5", "a.h5", "median")
    ndcl("convert", "a.h5", "b.h5", "--compress")
    ndcl("run", "a.h5", "c.h5", "crop", "start=1,0", "cast", "to=float32")
    with h5py.File("a.h5") as own, h5py.File("b.h5") as copy, h5py.File("c.h5") as cut:
        assert own.attrs["study"] == 7
        for dataset in (own["x"], copy["x"]):
            assert all(np.array_equal(dataset.attrs[key], attributes[key]) for key in attributes)
            assert [one.label for one in dataset.dims] == ["latitude", "t"]
        assert set(own["x"].attrs) - set(cut["x"].attrs) == {"resolution", "_FillValue"}


def test_a_dataset_with_dimension_scales_is_not_replaced(ndcl):
    with h5py.File("a.h5", "w") as file:
        file["x"], file["depth"] = np.ones((3, 4)), [1, 2, 4]
        file["depth"].make_scale()
        file["x"].dims[0].attach_scale(file["depth"])
    assert "dimension scales" in ndcl("run", "a.h5", "a.h5", "abs", status=1).stderr
    ndcl("run", "a.h5", "a.h5:y", "abs")


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("options", [{}, {"compression": "lzf", "chunks": (4, 50)}])
def test_packed_values_arrive_unpacked(ndcl, loaded, kind, options):
    stored = random_values((9, 80), "uint8").astype("i2") // 64 - 1
    with h5py.File("a.h5", "w") as file:
        dataset = file.create_dataset("x", data=stored, **options)
        dataset.attrs.update(scale_factor=kind(0.25), add_offset=kind(273), _FillValue=np.int16(-1))
    expected = np.where(stored == -1, np.nan, stored * 0.25 + 273).astype(kind)
    assert_same(loaded("a.h5"), expected)
    ndcl("convert", "a.h5", "a.h5")
    with h5py.File("a.h5") as file:
        assert not file["x"].attrs
        assert_same(file["x"][()], expected)


def test_every_float16(loaded):
    values = np.arange(1 << 16, dtype="u2").view("f2").reshape(256, 256)
    with h5py.File("a.h5", "w") as file:
        file["x"] = values
    values.tofile("a.raw")
    assert_same(loaded("a.h5"), values.astype("f4"))
    assert_same(loaded("a.raw", "--shape", "256,256", "--dtype", "float16"), values.T.astype("f4"))


def test_what_lies_in_other_files(ndcl, loaded, listed):
    values = random_values((2, 4, 5), "float32")
    Path("scan").mkdir()
    layout = h5py.VirtualLayout(values.shape, "f4")
    for k in range(2):
        with h5py.File(f"scan/part{k}.h5", "w") as file:
            file["g/x"] = values[k]
        layout[k] = h5py.VirtualSource(f"part{k}.h5", "g/x", (4, 5))
    with h5py.File("scan/all.h5", "w") as whole, h5py.File("scan/master.h5", "w") as master:
        whole.create_virtual_dataset("x", layout)
        master["frames"] = h5py.ExternalLink("part1.h5", "g")
        master["loop"], master["flat"] = h5py.ExternalLink("master.h5", "/"), values[0]
    assert_same(loaded("scan/all.h5"), values)
    assert [one["name"] for one in listed("scan/master.h5")] == ["flat", "frames/x"]
    assert_same(loaded("scan/master.h5:frames/x"), values[1])
    Path("scan/part1.h5").unlink()
    for name in ("all", "master"):
        assert "missing" in ndcl("convert", f"scan/{name}.h5", "b.npy", status=1).stderr


def test_ilastiks_axes(listed):
    tags = {"axes": [{"key": key, "typeFlags": 2, "description": "key"} for key in "tyxc"]}
    with h5py.File("a.h5", "w") as file:
        file["x"] = np.zeros((2, 3, 4, 5))
        file["x"].attrs["axistags"] = json.dumps(tags)
    assert listed("a.h5")[0]["axes"] == ["time", "y", "x", "channel"]


def test_voxel_sizes_wait_for_the_names_of_four_axes(ndcl, listed):
    with h5py.File("a.h5", "w") as file:
        file["x"] = np.zeros((2, 3, 4, 5))
        file["x"].attrs.update(element_size_um=[2, 0.5, 0.25], offset=100)
    assert "spacing" not in listed("a.h5")[0]
    ndcl("convert", "a.h5", "b.h5", "--axes", "channel,z,y,x")
    assert listed("b.h5")[0]["spacing"] == [None, 2, 0.5, 0.25]
    with h5py.File("b.h5") as file:
        assert file["x"].attrs["offset"] == 100
