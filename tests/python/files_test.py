"""What save keeps, and whose geometry it takes."""

import itertools

import h5py
import ndcl
import nibabel
import numpy as np
import pytest
import scipy.io
import tifffile
from support.peers import assert_same, random_values

VALUES = random_values((4, 5, 6), "float32")


def test_other_variables_stay_unless_forced():
    scipy.io.savemat("a.mat", {"raw": 1})
    with h5py.File("a.h5", "w") as file:
        file["raw"] = 1
    for force, names in ((False, ["data", "raw"]), (True, ["data"])):
        for name in ("a.mat", "a.h5"):
            ndcl.save(name, VALUES, force=force)
        with h5py.File("a.h5") as file:
            assert sorted(file) == sorted(one[0] for one in scipy.io.whosmat("a.mat")) == names


def test_like_takes_a_file_or_is_refused(tmp_path):
    affine = np.array([[-2, 0, 0, 10], [0, 3, 0, 20], [0, 0, 4, 30], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(VALUES, affine), "a.nii")
    for like in ("a.nii", tmp_path / "a.nii"):
        ndcl.save("b.nii", VALUES > 0.5, like=like)
        assert np.allclose(nibabel.load("b.nii").affine, affine)
    for like in (nibabel.load("a.nii"), VALUES):
        with pytest.raises(TypeError, match="like="):
            ndcl.save("b.nii", VALUES, like=like)


def test_a_raw_file_of_float16():
    VALUES.astype("f2").tofile("a.raw")
    found = ndcl.load("a.raw", shape=(6, 5, 4), dtype="f2")
    assert_same(np.asarray(found), VALUES.T.astype("f2").astype("f4"))


@pytest.mark.parametrize(
    "name", ["a.npy", "a.h5", "a.mat", "a.tif", "a.nii", "a.nii.gz", "a.mrc", "a.mrc.gz", "a.cfl"]
)
def test_the_order_in_memory_does_not_show_in_a_file(name):
    values = random_values((4, 1, 6, 70), "float32")
    for compress in (False, True)[: 1 + (name in ("a.h5", "a.mat", "a.tif"))]:
        ndcl.save(name, np.asfortranarray(values), compress=compress)
        expected = np.asarray(ndcl.load(name))
        assert_same(expected.real.squeeze(), values.squeeze())
        for order in itertools.permutations(range(4)):
            array = ndcl.asarray(values.transpose(order).copy()).transpose(*np.argsort(order))
            ndcl.save(name, array, compress=compress)
            assert_same(np.asarray(ndcl.load(name)), expected)


def test_values_keep_the_order_of_their_file():
    np.save("a.npy", VALUES)
    tifffile.imwrite("a.tif", VALUES, photometric="minisblack")
    with h5py.File("a.h5", "w") as file:
        file["whole"] = VALUES
        file.create_dataset("chunked", data=VALUES, chunks=(3, 2, 4))
    for name in ("a.npy", "a.h5:whole", "a.h5:chunked", "a.tif"):
        for read in (ndcl.load, ndcl.open):
            array = read(name).transpose(2, 0, 1) if name == "a.tif" else read(name)
            assert_same(np.asarray(array[1:3, 2:, ::2]), VALUES[1:3, 2:, ::2])
            assert_same(np.asarray(array), VALUES)
            assert np.asarray(array).flags.c_contiguous
    ndcl.save("b.npy", VALUES)
    assert np.load("b.npy").flags.c_contiguous
