"""Files of gigabytes."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest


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
