"""The steps along time, and those that change axes, beside NumPy and SciPy."""

import nibabel as nib
import numpy as np
import pytest
import scipy.fft

SERIES = 1000 + np.random.default_rng(7).normal(size=(9, 20, 37)).cumsum(2).astype("f4")
TIMED = ["--axes", "x,y,time", "--spacing", "1,1,2"]


@pytest.mark.parametrize("order", [0, 3])
def test_detrend(steps, order):
    basis = np.polynomial.legendre.legvander(np.linspace(-1, 1, 37), order)
    rest = SERIES - SERIES @ (basis @ np.linalg.pinv(basis))
    assert abs(steps(SERIES, f"detrend order={order}") - rest).max() < 2e-4
    kept = steps(SERIES.T, f"detrend order={order} axis=0 keep_mean=true", "--memory", "20k")
    assert abs(kept.T - rest - SERIES.mean(2, keepdims=True, dtype=float)).max() < 3e-4
    assert "more than the 3 frames" in steps(SERIES[..., :3], "detrend order=3", status=2)


def test_bandpass(steps):
    def filtered(values, low, high):
        hertz = np.arange(37) / (2 * 37 * 2)
        return scipy.fft.idct(scipy.fft.dct(values) * ((hertz >= low) & (hertz <= high)))

    wide = SERIES.astype(float)
    band = steps(SERIES, "bandpass low=50s high=0.1Hz", *TIMED)
    assert abs(band - filtered(wide, 0.02, 0.1)).max() < 1e-4
    slow = steps(SERIES * 1j, "bandpass high=0.05", *TIMED, "--memory", "100k")
    assert abs(slow - 1j * filtered(wide, 0, 0.05)).max() < 3e-4
    assert "--spacing" in steps(SERIES, "bandpass low=0.01", status=2)
    assert "low is the longer" in steps(SERIES, "bandpass low=10s high=100s", *TIMED, status=2)
    assert "neither" in steps(SERIES, "bandpass low=3mm", *TIMED, status=2)


def test_reshape_slice_and_stack(steps):
    for memory in ([], ["--memory", "9k"]):
        cases = {
            "reshape shape=5,-1,3,2": SERIES.reshape((5, -1, 3, 2), order="F"),
            "slice axis=1 at=-2": SERIES[:, -2],
            "slice axis=2 start=-3 stop=4 by=-5": SERIES[..., -3:4:-5],
            "stack with=@in stack with=@in": np.stack([SERIES] * 3, -1),
            "stack with=b.npy axis=0": np.r_[SERIES, np.ones((2, 20, 37))],
        }
        for text, expected in cases.items():
            # Of a slice, only that is read.
            bound = ["--memory", "2k"] if memory and "slice" in text else memory
            result = steps(SERIES, text, *bound, b=np.ones((2, 20, 37), "u1"))
            assert result.dtype == "f4" and np.array_equal(result, expected), text
    assert "do not make" in steps(SERIES, "reshape shape=7,-1", status=2)
    assert "leaves axis 0" in steps(SERIES, "slice axis=0 at=9", status=2)
    assert "differ only" in steps(SERIES, "stack with=b.npy axis=1", status=2)


def test_their_geometry_stays_true(ndcl, listed):
    affine = np.array([[0, -2, 0, 7], [3, 0, 0, -1], [0, 0, 4, 5], [0, 0, 0, 1.0]])
    image = nib.Nifti1Image(SERIES.reshape(9, 4, 5, 37), affine)
    nib.save(image, "in.nii")
    ndcl("run", "in.nii", "out.nii", "slice", "axis=y", "start=-1", "by=-2")
    assert np.allclose(nib.load("out.nii").affine, image.slicer[:, ::-2].affine)
    ndcl("run", "in.nii", "out.nii", "slice", "axis=z", "at=3")
    assert np.allclose(nib.load("out.nii").affine[:, 3], image.slicer[:, :, 3:4].affine[:, 3])
    ndcl("run", "in.nii", "out.h5", "reshape", "shape=9,20,37", "stack", "with=out.nii", status=2)
    ndcl("run", "in.nii", "out.h5", "reshape", "shape=9,20,37")
    assert listed("out.h5")[0]["axes"] == ["x", "unknown", "time"]


@pytest.mark.parametrize(("dtype", "few"), [("u1", 3), ("f4", 2), ("i2", 4), ("c8", 3), ("c16", 4)])
def test_a_few_channels_are_interleaved_and_parted(steps, dtype, few):
    for length in (2, 37, 17001):
        planes = np.random.default_rng(few).integers(0, 200, (length, few, 3)).astype(dtype)
        planes = planes * (1 + 2j) if planes.dtype.kind == "c" else planes
        for values in (planes, planes.swapaxes(0, 1)):
            # The reshape makes the values move.
            moved = steps(
                np.asfortranarray(values), f"permute order=1,0,2 reshape shape={values.size}"
            )
            assert np.array_equal(moved, values.swapaxes(0, 1).ravel("F"))
