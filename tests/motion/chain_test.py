"""warp with several transforms, their inverse, and ITK's fields, beside SciPy."""

import nibabel as nib
import numpy as np
import pytest
import scipy.ndimage
from scipy.spatial.transform import Rotation

RANDOM = np.random.default_rng(6)


def some_matrices(count):
    each = np.repeat(np.eye(4)[..., None], count, 2)
    each[:3] += RANDOM.normal(size=(3, 4, count)) * [[0.05], [0.05], [0.05], [1]]
    return each


def moved(matrix, points):
    return np.tensordot(matrix[:3], [*points, np.ones(points.shape[1:])], 1)


def sampled(volume, points):
    return scipy.ndimage.map_coordinates(volume, points, order=1, mode="nearest")


def test_a_chain_resamples_once(ndcl):
    frames = RANDOM.random((14, 12, 10, 3)).astype("f4")
    first, later, field = some_matrices(3), some_matrices(2), RANDOM.normal(size=(9, 8, 7, 3))
    for name, one in {"in": frames, "first": first, "later": later, "field": field}.items():
        np.save(f"{name}.npy", one)
    chain = ["warp", "transforms=first.npy", "then=later.npy", "border=nearest"]
    ndcl("run", "in.npy", "bent.npy", *chain, "field=field.npy")
    ndcl("run", "in.npy", "back.npy", *chain, "invert=true")
    for i in range(3):
        whole = first[..., i] @ later[..., 0] @ later[..., 1]
        bent = moved(whole, np.indices((9, 8, 7)) + np.moveaxis(field, 3, 0))
        back = moved(np.linalg.inv(whole), np.indices((14, 12, 10)))
        for name, points in {"bent": bent, "back": back}.items():
            assert (
                abs(np.load(f"{name}.npy")[..., i] - sampled(frames[..., i], points)).max() < 1e-4
            )
    said = ndcl("run", "in.npy", "x.npy", *chain, "field=field.npy", "invert=true", status=2).stderr
    assert "cannot be inverted" in said


@pytest.mark.parametrize(("intent", "signs"), [(1007, [-1, -1, 1]), (1006, [1, 1, 1])])
def test_a_field_in_millimetres_on_another_grid(ndcl, intent, signs):
    volume, own = RANDOM.random((30, 28, 20)).astype("f4"), np.diag([-2, 2, 3, 1.0])
    grid = np.eye(4)
    grid[:3] = np.c_[1.5 * Rotation.from_rotvec([0.2, -0.1, 0.3]).as_matrix(), [-35, 18, 22]]
    shifts = RANDOM.normal(size=(9, 8, 7, 3)).astype("f4")
    field = nib.Nifti1Image((shifts * np.float32(signs))[..., None, :], grid)
    field.header.set_intent(intent)
    nib.save(field, "field.nii.gz")
    nib.save(nib.Nifti1Image(volume, own), "in.nii")
    ndcl("run", "in.nii", "out.nii", "warp", "field=field.nii.gz")
    places = moved(grid, np.indices((9, 8, 7))) + np.moveaxis(shifts, 3, 0)
    result = nib.load("out.nii")
    assert abs(result.get_fdata() - sampled(volume, moved(np.linalg.inv(own), places))).max() < 1e-4
    assert np.allclose(result.affine, grid, atol=1e-5) and result.header["intent_code"] == 0
