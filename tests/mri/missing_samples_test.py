"""GRAPPA, partial Fourier, low rank, and what the calibration notices."""

import numpy as np
import pytest
import scipy.io
from support.mri import centred, error, fitted_error, lines, rss, simulated

IMAGE, MAPS, KSPACE = simulated((30, 35), 6)


@pytest.mark.parametrize("step", [2, 3])
def test_grappa_fills_regular_gaps(recon, step):
    sparse = KSPACE * lines(35, step, 14)[:, None]
    image = recon(sparse, "grappa")
    assert error(image, rss(KSPACE)) < 0.5 * error(rss(sparse), rss(KSPACE))
    series = recon(np.stack([sparse, 1e-3j * sparse]), "grappa", axes="slice,x,y,coil")
    assert error(series[1] * 1e3, image) < 1e-3


def test_grappa_gives_complex_images(recon):
    sparse = KSPACE * lines(35, 2, 14)[:, None]
    coils, combined = (recon(sparse, "grappa", f"image={one}") for one in ("coils", "combined"))
    assert error(coils, IMAGE[..., None] * MAPS) < 0.05
    assert error(abs(combined), recon(sparse, "grappa")) < 1e-5
    assert error(combined, recon(KSPACE, "combine")) < 0.1


def test_grappa_refuses_irregular_lines(recon):
    chosen = np.isin(np.arange(35), [0, 2, 7, 10, 26, 30, 32]) | lines(35, 99, 12)
    assert "gaps of 1, 3, 4" in recon(KSPACE * chosen[:, None], "grappa", status=2)


def test_grappa_in_a_volume_and_on_random_points(recon):
    _, _, kspace = simulated((12, 22, 20), 6)
    mask = lines(22, 2, 0)[:, None] & lines(20, 2, 0) | lines(22, 99, 10)[:, None] & lines(
        20, 99, 10
    )
    sparse, truth = kspace * mask[..., None], rss(kspace, (0, 1, 2), 3)
    image = recon(sparse, "grappa", axes="x,y,z,coil")
    assert error(image, truth) < 0.6 * error(rss(sparse, (0, 1, 2), 3), truth)
    _, _, kspace = simulated((70, 70), 4)
    points = np.random.default_rng(0).random((70, 70, 1)) < 0.5
    points[24:46, 24:46] = True
    assert "regular" in recon(kspace * points, "grappa", status=2)


@pytest.mark.parametrize("method", ["rss", "combine", "grappa", "sense", "cs"])
def test_pocs_restores_the_missing_side(recon, method):
    partial = KSPACE * (np.arange(35) >= 12)[:, None]
    zeros, pocs, checked = (
        error(abs(recon(partial, method, f"partial_fourier={one}")), abs(IMAGE))
        for one in ("zeros", "pocs", "checked")
    )
    assert pocs < (0.9 if method == "cs" else 0.5) * zeros
    assert checked < zeros


def test_random_lines_are_no_partial_fourier(recon):
    chosen = np.isin(np.arange(35), [0, 2, 5, 6, 9, 24]) | lines(35, 99, 10)
    zeros, default = (
        recon(KSPACE * chosen[:, None], "sense", *words)
        for words in (["partial_fourier=zeros"], [])
    )
    assert np.array_equal(default, zeros)


@pytest.mark.parametrize("eighths", [5, 6, 7])
def test_on_a_real_head_the_default_does_not_lose_to_zeros(recon, real_data, eighths):
    head = scipy.io.loadmat(real_data / "kspace/larson/se_t1_sag_data.mat")["data"][..., None]
    partial = (head * (np.arange(256) < 32 * eighths)[:, None, None]).astype("c8")
    zeros, default = (
        error(abs(recon(partial, "sense", *words)), rss(head))
        for words in (["partial_fourier=zeros"], [])
    )
    assert default < zeros


def test_low_rank_ties_the_frames_together(recon):
    random = np.random.default_rng(1)
    frames = IMAGE[..., None] * np.exp(-np.arange(12) / 12 * abs(IMAGE)[..., None])
    mask = (random.random((35, 1, 12)) < 0.2) | lines(35, 99, 2)[:, None, None]
    kspace = (centred(np.fft.fftn, frames[:, :, None] * MAPS[..., None]) * mask).astype("c8")
    options = {"axes": "x,y,coil,time", "maps": MAPS}
    tied, free = (recon(kspace, "cs", f"low_rank={weight}", **options) for weight in (0.2, 0))
    assert fitted_error(tied, frames)[0] < 0.5 * fitted_error(free, frames)[0]


def test_a_peak_off_the_centre_is_found(recon):
    image, _, kspace = simulated((40, 96), 6)
    assert fitted_error(recon(np.roll(kspace, 17, 1), "sense"), image)[0] < 0.02


def test_a_real_head_that_folds_over_is_unfolded(ndcl, real_data):
    def sense(*words):
        said = ndcl("recon", *words[:1], "out.npy", "sense", *words[1:]).stderr
        return np.load("out.npy"), said

    head = scipy.io.loadmat(real_data / "kspace/mripy/brain_alias_8ch.mat")["DATA"]
    np.save("k.npy", (head * lines(256, 2, 24)[:, None]).astype("c8"))
    joined, said = sense("k.npy", "--axes", "x,y,coil")
    one, quiet = sense("k.npy", "--axes", "x,y,coil", "sets=1")
    assert "two sets of maps" in said and "two sets" not in quiet
    assert fitted_error(joined, rss(head))[0] < 0.5 * fitted_error(one, rss(head))[0]
    clean = sense(real_data / "kspace/espirit/und2x2.cfl")[1]
    assert "two sets" not in clean and "tikhonov=" in clean
