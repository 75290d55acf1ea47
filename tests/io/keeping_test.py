"""What a command did not compute is still there afterwards."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import tifffile
from support.peers import assert_same, random_values, read

VALUES = random_values((6, 8), "float32")


@pytest.fixture(autouse=True)
def files(in_scratch_folder):
    np.save("a.npy", VALUES)
    np.save("b.npy", -VALUES)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("form", ["s.mat", "s.mat --mat-version 7.3", "s.h5", "s.h5 --compress"])
@pytest.mark.parametrize("command", ["convert a.npy {}", "run a.npy {} abs"])
def test_other_variables_stay_unless_forced(ndcl, listed, loaded, form, command):
    name, *options = form.split()
    ndcl("convert", "b.npy", f"{name}:raw", *options)
    for _ in range(2):
        ndcl(*command.format(name).split())
        assert sorted(one["name"] for one in listed(name)) == ["data", "raw"]
    assert_same(loaded(f"{name}:raw"), -VALUES)
    assert_same(loaded(f"{name}:data"), VALUES)
    ndcl(*command.format(f"{name}:more").split(), "--force")
    assert len(listed(name)) == 3
    ndcl(*command.format(name).split(), "--force")
    assert [one["name"] for one in listed(name)] == ["data"]


def test_what_cannot_be_kept_is_not_replaced(ndcl):
    scipy.io.savemat("v4.mat", {"raw": VALUES}, format="4")
    scipy.io.savemat("struct.mat", {"data": {"raw": VALUES}})
    scipy.io.savemat("v5.mat", {"raw": VALUES})
    for name in ("text.mat", "text.h5"):
        Path(name).write_text("1 0 0 0\n")
    outputs = ["v4.mat", "struct.mat", "text.mat", "text.h5", "v5.mat --mat-version 7.3"]
    before = contents()
    for output in outputs:
        done = ndcl("run", "a.npy", *output.split(), "abs", status=1, env={"NDCL_DEVICE": "none"})
        assert "--force" in done.stderr
    assert contents() == before
    for output in outputs:
        ndcl("convert", "a.npy", *output.split(), "--force")
    ndcl("convert", "b.npy", "v5.mat", "--mat-version", "5")
    assert not h5py.is_hdf5("v5.mat") and np.array_equal(read("v5.mat", "data"), -VALUES)


@pytest.mark.parametrize(
    "line",
    [
        "run a.npy b.npy multiply value=b.npy",
        "run a.npy b.npy --force convolve weights=b.npy",
        "run a.npy o.npy --save m=a.npy abs keep as=m negate",
        "run a.npy o.npy --save m=b.npy multiply value=b.npy keep as=m negate",
        "run s.mat:x o.npy --save x=s.mat abs keep as=x negate",
        "run s.mat:x s.mat:y multiply value=s.mat:y",
        "run a.npy s.mat --force multiply value=s.mat:y",
        "run s.h5:g/x o.npy --save m=s.h5:/g/x abs keep as=m negate",
        "run a.npy b.npy links/ abs",
        "run planes planes/z1.tif negate",
        "convert virtual.h5 s.h5:g/x",
        "convert a.raw a.raw --shape 4 --dtype uint8 --offset 2",
    ],
)
def test_no_input_is_replaced(ndcl, line):
    scipy.io.savemat("s.mat", {"x": VALUES, "y": VALUES})
    with h5py.File("s.h5", "w") as file, h5py.File("virtual.h5", "w") as virtual:
        file["g/x"] = VALUES
        layout = h5py.VirtualLayout(VALUES.shape, "f4")
        layout[:] = h5py.VirtualSource(file["g/x"])
        virtual.create_virtual_dataset("x", layout)
    for folder in ("planes", "links"):
        Path(folder).mkdir()
    Path("links/a.npy").symlink_to("../b.npy")
    for z in (1, 2):
        tifffile.imwrite(f"planes/z{z}.tif", VALUES)
    Path("a.raw").write_bytes(b"header")
    before = contents()
    assert "would replace" in ndcl(*line.split(), status=2).stderr
    assert contents() == before


def test_saving_into_the_inputs_folder_and_filtering_in_place(ndcl):
    line = "run a.npy b.npy out/ --save m=. abs keep as=m negate"
    assert "would replace" in ndcl(*line.split(), status=1).stderr
    assert_same(np.load("b.npy"), -VALUES)
    ndcl("run", "a.npy", "a.npy", "multiply", "value=a.npy")
    assert_same(np.load("a.npy"), VALUES * VALUES)


@pytest.mark.parametrize("name", ["out.h5:", "out.mat:", "out.npy:", "out.h5:group/"])
def test_a_missing_name_is_an_error(ndcl, name):
    assert "no name" in ndcl("convert", "a.npy", name, status=2).stderr
    assert not list(Path().glob("out*"))


@pytest.mark.parametrize("name", ["o.npy", "o.nii", "o.mat", "o.h5", "o.mrc"])
def test_the_free_space_is_checked_first(ndcl, name):
    side = int((shutil.disk_usage(".").free / 2) ** (1 / 3))
    with h5py.File("huge.h5", "w") as file:
        file.create_virtual_dataset("x", h5py.VirtualLayout((side,) * 3, "f4"))
    assert "is free" in ndcl("run", "huge.h5", name, "--memory", "1G", "abs", status=1).stderr
