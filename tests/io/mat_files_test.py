import json
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from support.peers import read


def test_real_files_of_every_version_read_as_scipy_and_h5py_do(ndcl, real_data):
    compared = set()
    for path in sorted((real_data / "mat").rglob("*.mat")):
        listing = ndcl("info", path, "--json")
        assert listing.stderr == ""
        info = json.loads(listing.stdout)
        for variable in info["variables"]:
            name = variable["name"]
            if variable["dtype"] and name.isidentifier():
                scipy.io.savemat("peer.mat", {"x": read(path, name)})
                assert "equal" in ndcl("compare", f"{path}:{name}", "peer.mat").stdout
                compared.add(info["format"])
    assert compared == {"MAT v4", "MAT v5", "MAT v7.3"}


@pytest.mark.parametrize("version", ["5", "7.3"])
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_what_we_write_opens_elsewhere(ndcl, version, dtype):
    values = np.random.default_rng(1).random((2, 3, 4, 5))
    values = (values[0] + 1j * values[1] if "complex" in dtype else values[0]).astype(dtype)
    scipy.io.savemat("in.mat", {"x": values})
    ndcl("run", "in.mat", "out.mat", "mean", "size=1", "--mat-version", version)
    assert h5py.is_hdf5("out.mat") == (version == "7.3")
    assert read("out.mat", "x").dtype == dtype
    assert np.array_equal(read("out.mat", "x"), values)


def test_v7_3_structs_and_cells_hold_what_their_v7_twins_do(ndcl, real_data):
    compared = 0
    for path in sorted((real_data / "mat/matjl/v7.3").glob("*.mat")):
        twin = path.parents[1] / "v7" / path.name
        listing = json.loads(ndcl("info", twin, "--json").stdout) if twin.exists() else {}
        for variable in listing.get("variables", []):
            if variable["dtype"] and not variable["name"].isidentifier():
                ndcl("compare", f"{path}:{variable['name']}", f"{twin}:{variable['name']}")
                compared += 1
    assert compared == 9


def test_a_cell_that_holds_itself_is_refused(ndcl, phantom):
    ndcl("run", phantom, "a.mat", "mean", "--mat-version", "7.3")
    with h5py.File("a.mat", "r+") as file:
        cell = file.create_dataset("c", (2, 1), dtype=h5py.ref_dtype)
        cell.attrs["MATLAB_class"] = "cell"
        cell[0, 0] = cell[1, 0] = cell.ref
    assert "deeper than 100" in ndcl("info", "a.mat", status=1).stderr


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
