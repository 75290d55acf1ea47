import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.mat_walk import arrays_in
from support.peers import NUMBERS, assert_same, random_values


@pytest.mark.parametrize("options", [[], ["--compress"], ["--mat-version", "7.3"]])
def test_octave_opens_what_we_write(ndcl, octave, options):
    arrays = {f"a_{dtype}": random_values((3, 4, 5), dtype) for dtype in ["bool", *NUMBERS]}
    for name, values in arrays.items():
        np.save("in.npy", values)
        ndcl("convert", "in.npy", f"ours.mat:{name}", *options)
    octave("all = load('ours.mat'); save('-v7', 'theirs.mat', '-struct', 'all')")
    theirs = arrays_in("theirs.mat")
    for name, values in arrays.items():
        assert np.array_equal(theirs[name], values), name


def test_what_octave_saves_is_read_or_explained(ndcl, octave, loaded):
    octave(
        "x = [1 2; 0 4i]; s = sparse(x); save text.mat x; save -v4 4.mat x s; save -v7 7.mat x s"
    )
    assert "save -v7" in ndcl("info", "text.mat", status=1).stderr
    for location in ["4.mat:x", "4.mat:s", "7.mat:x", "7.mat:s"]:
        assert_same(loaded(location), np.array([[1, 2], [0, 4j]]))


def test_a_variable_over_4_gib_opens_in_h5py_and_octave(ndcl, octave):
    rows, columns = 1 << 20, 1025
    if shutil.disk_usage(".").free < 12 << 30:
        pytest.skip("it needs 12 GiB on the disk")
    values = np.memmap("in.raw", "float32", "w+", shape=(rows, columns), order="F")
    values[1, 0], values[-1, -1] = 3, 4
    values.flush()
    try:
        ndcl("convert", "in.raw", "out.mat", "--shape", f"{rows},{columns}", "--dtype", "float32")
        with h5py.File("out.mat") as file:
            assert file["data"].shape == (columns, rows)
            assert (file["data"][0, 1], file["data"][-1, -1]) == (3, 4)
        printed = octave("load out.mat; printf('%d ', size(data), data(2), data(end), nnz(data))")
        assert printed.split() == [str(rows), str(columns), "3", "4", "2"]
        assert "max 4 " in ndcl("info", "out.mat", "--stats").stdout
    finally:
        Path("in.raw").unlink()
        Path("out.mat").unlink(missing_ok=True)
