"""What save keeps, and whose geometry it takes."""

import h5py
import ndcl
import nibabel
import numpy as np
import pytest
import scipy.io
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
