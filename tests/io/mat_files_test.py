import json
import struct
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support.mat_walk import arrays_in
from support.peers import NUMBERS, assert_same, random_values, read


def test_every_array_in_the_real_files_reads_as_in_scipy_and_h5py(ndcl, loaded, real_data):
    formats, compared = set(), 0
    for path in sorted((real_data / "mat").rglob("*.mat")):
        listing = ndcl("info", path, "--json")
        assert listing.stderr == ""
        info = json.loads(listing.stdout)
        assert [v for v in info["variables"] if "damaged" in v["kind"]] == [], path
        # That file holds only text, and SciPy fails on it.
        expected = {} if path.match("v7/char_unicode.mat") else arrays_in(path)
        assert {v["name"] for v in info["variables"] if v["dtype"]} == set(expected), path
        for name, values in expected.items():
            ours = loaded(f"{path}:{name}")
            # SciPy makes an unset cell 1x0, where MATLAB has 0x0.
            is_unset = (ours.shape, values.shape) == ((0, 0), (1, 0))
            assert is_unset or np.array_equal(ours, values, equal_nan=True), (path, name)
        formats.add(info["format"])
        compared += len(expected)
    assert formats == {"MAT v4", "MAT v5", "MAT v7.3"} and compared > 500


@pytest.mark.parametrize("version", ["v7", "v7.3"])
def test_what_cannot_be_used_is_named(listed, real_data, version):
    def kinds(file):
        return {v["name"]: v["kind"] for v in listed(real_data / "mat/matjl" / version / file)}

    assert set(kinds("function_handles.mat").values()) == {"function handle"}
    assert kinds("user_defined_classdefs.mat")["obj_with_vals"] == "object"
    assert kinds("string.mat")["simple_string"] == "text"
    assert kinds("sparse.mat")["sparse_eye"] == "sparse"


@pytest.mark.parametrize("options", [[], ["--compress"]])
@pytest.mark.parametrize("version", ["5", "7.3"])
def test_what_we_write_opens_elsewhere(ndcl, version, options):
    arrays = {f"a_{dtype}": random_values((3, 4, 5), dtype) for dtype in NUMBERS}
    for name, values in arrays.items():
        np.save("in.npy", values)
        ndcl("convert", "in.npy", f"out.mat:{name}", "--mat-version", version, *options)
    assert h5py.is_hdf5("out.mat") == (version == "7.3")
    for name, values in arrays.items():
        assert_same(read("out.mat", name), values)


@pytest.mark.parametrize("name", ["a.mat", "a.mat --mat-version 7.3", "a.tif"])
def test_compress_makes_a_smaller_file(ndcl, name):
    np.save("in.npy", np.ones((500, 700), np.float32))
    ndcl("convert", "in.npy", *name.split(), "--compress")
    assert Path(name.split()[0]).stat().st_size < 50_000
    ndcl("compare", name.split()[0], "in.npy")


def test_a_sparse_matrix_beyond_the_limit_hides_nothing(ndcl, loaded):
    scipy.io.savemat("a.mat", {"huge": scipy.sparse.eye(30_000).tocsc(), "x": np.eye(2)})
    assert "beyond 4 GiB" in ndcl("convert", "a.mat:huge", "b.npy", status=1).stderr
    assert_same(loaded("a.mat:x"), np.eye(2))


def test_a_cell_that_holds_itself_is_refused(ndcl, phantom):
    ndcl("run", phantom, "a.mat", "mean", "--mat-version", "7.3")
    with h5py.File("a.mat", "r+") as file:
        cell = file.create_dataset("c", (2, 1), dtype=h5py.ref_dtype)
        cell.attrs["MATLAB_class"] = "cell"
        cell[0, 0] = cell[1, 0] = cell.ref
    assert "deeper than 100" in ndcl("info", "a.mat", status=1).stderr


@pytest.mark.parametrize("depth", [101, 200_000])
@pytest.mark.parametrize("compress", [False, True])
def test_cells_nested_beyond_the_limit_are_refused(ndcl, depth, compress):
    cell = np.empty(1, object)
    cell[0] = np.eye(2)
    scipy.io.savemat("a.mat", {"c": cell})
    whole = Path("a.mat").read_bytes()
    header, cell_head, inside = whole[:128], whole[136:176], whole[176:]
    variable = b"".join(
        struct.pack("<II", 14, 48 * level - 8 + len(inside)) + cell_head
        for level in range(depth, 0, -1)
    )
    variable += inside
    if compress:
        packed = zlib.compress(variable)
        variable = struct.pack("<II", 15, len(packed)) + packed
    Path("a.mat").write_bytes(header + variable)
    assert "deeper than 100" in ndcl("info", "a.mat", status=1).stderr


@pytest.mark.parametrize("compress", [False, True])
def test_an_object_in_a_struct_hides_nothing(loaded, compress):
    thing = scipy.io.matlab.MatlabObject(np.array([(1.0,)], [("value", object)]), "thing")
    values = random_values((90, 70), "float64")
    fields = {"before": values, "thing": thing, "after": values.T, "last": np.eye(2)}
    scipy.io.savemat("a.mat", {"s": fields}, do_compression=compress)
    for name in ("before", "after", "last"):
        assert_same(loaded(f"a.mat:s.{name}"), fields[name])


def test_names_reach_into_structs_and_cells(ndcl):
    series = np.array([(np.eye(2),), (np.eye(3),)], dtype=[("image", object)])
    cells = np.array(["a", np.eye(4)], dtype=object)
    scipy.io.savemat("in.mat", {"s": {"scan": series}, "c": cells})
    scipy.io.savemat("eyes.mat", {"three": np.eye(3), "four": np.eye(4)})
    ndcl("compare", "in.mat:s.scan(2).image", "eyes.mat:three")
    ndcl("compare", "in.mat:c{2}", "eyes.mat:four")
    assert "s.scan(2).image" in ndcl("compare", "in.mat:c{3}", "eyes.mat:four", status=1).stderr


@pytest.mark.parametrize("form", ["4", "5", "compressed", "7.3"])
def test_a_file_cut_anywhere_is_refused(ndcl, form):
    values = {"x": np.random.default_rng(2).random((40, 30))}
    compress = form == "compressed"
    scipy.io.savemat("a.mat", values, format="4" if form == "4" else "5", do_compression=compress)
    if form == "7.3":
        ndcl("run", "a.mat", "b.mat", "mean", "--mat-version", "7.3")
        Path("b.mat").replace("a.mat")
    whole = Path("a.mat").read_bytes()
    for length in [0, 3, 100, 130, 150, 600, len(whole) // 2, len(whole) - 1]:
        Path("cut.mat").write_bytes(whole[:length])
        message = ndcl("compare", "cut.mat", "a.mat", status=1).stderr
        assert message.startswith("ndcl: cannot read 'cut.mat'") and message.count("\n") == 1


def test_damage_inside_a_compressed_variable_is_refused(ndcl):
    scipy.io.savemat("a.mat", {"x": np.random.default_rng(3).random((99, 99))}, do_compression=True)
    whole = Path("a.mat").read_bytes()
    for at in range(1000, len(whole), 7001):
        Path("bad.mat").write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        assert "damaged" in ndcl("compare", "bad.mat", "a.mat", status=1).stderr
