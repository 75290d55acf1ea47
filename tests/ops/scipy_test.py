"""Steps on a real scan, beside SciPy and NumPy."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
from scipy import ndimage
from support.peers import assert_close, read


def padded(x, value):
    """SciPy's own constant border is not differentiated along with the array."""
    return np.pad(x, [(8, 8), (8, 8), (0, 0), (0, 0)], constant_values=value)


WEIGHTS = np.random.default_rng(1).random((4, 3, 2))
PEERS = {
    "gaussian sigma=1,1.5,0,0.7": lambda x: ndimage.gaussian_filter(x, (1, 1.5, 0, 0.7)),
    "gaussian sigma=2,1,0,0 order=3,1,0,0 border=constant cval=90": lambda x: (
        ndimage.gaussian_filter(padded(x, 90), (2, 1, 0, 0), (3, 1, 0, 0))[8:-8, 8:-8]
    ),
    "median size=4,3,1,1": lambda x: ndimage.median_filter(x, (4, 3, 1, 1)),
    "open size=4,3,1,2": lambda x: ndimage.grey_opening(x, (4, 3, 1, 2)),
    "close size=4,3,1,2": lambda x: ndimage.grey_closing(x, (4, 3, 1, 2)),
    "convolve weights=w.mat": lambda x: ndimage.convolve(x, WEIGHTS[..., None]),
    "correlate weights=1,2,4,8 axis=2": lambda x: ndimage.correlate1d(x, [1, 2, 4, 8], 2),
    "convolve weights=w.mat method=fft": lambda x: ndimage.convolve(x, WEIGHTS[..., None]),
    "mean size=45,31,1,1 border=reflect": lambda x: ndimage.uniform_filter(x, (45, 31, 1, 1)),
    "rfft axes=1,0": lambda x: np.fft.rfftn(x, axes=(0, 1)),
    "rfft axes=0,1 irfft axes=0,1": lambda x: x,
    "laplace": ndimage.laplace,
    "gradient border=shrink": lambda x: np.linalg.norm(np.gradient(x), axis=0),
    "reduce op=std axes=3": lambda x: x.std(3, ddof=1),
    "resize by=1.5,0.75,1,1 antialias=false": lambda x: ndimage.zoom(
        x, (1.5, 0.75, 1, 1), order=1, mode="nearest", grid_mode=True
    ),
    "fft axes=0,1 fftshift axes=1,2": lambda x: np.fft.fftshift(
        np.fft.fft2(x, axes=(0, 1)), (1, 2)
    ),
}


@pytest.mark.parametrize("steps", PEERS)
def test_steps_agree_on_a_real_scan(ndcl, real_data, steps):
    path = real_data / "volumes/dcm_qa_nih/epi_v7.mat"
    scipy.io.savemat("w.mat", {"w": WEIGHTS})
    ndcl("run", path, "out.mat", *steps.split())
    assert_close(read("out.mat", "epi"), PEERS[steps](read(path, "epi").astype(float)), 3e-6)


def test_the_reference_page_is_current(ndcl):
    page = Path(__file__).parents[2] / "docs/steps.md"
    assert page.read_text() == ndcl("ops", "--markdown").stdout, "run ./dev format"
