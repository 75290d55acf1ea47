import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from conftest import BIN, ROOT, names_in, needs_posix
from support.mri import centred, error, fitted_error, lines, rss, simulated

IMAGE, MAPS, KSPACE = simulated((30, 35), 6)
MASK = lines(35, 2, 12)[None, :, None]


def test_the_direct_methods_are_numpys(recon):
    assert error(recon(KSPACE, "rss"), rss(KSPACE)) < 1e-5
    assert error(recon(KSPACE, "rss", mask=MASK), rss(KSPACE * MASK)) < 1e-5
    assert error(recon(KSPACE, "combine", maps=3 * MAPS), IMAGE / 3) < 1e-5
    plain = (np.conj(3 * MAPS) * np.fft.ifft2(KSPACE, axes=(0, 1))).sum(2)
    assert error(recon(KSPACE, "combine", "convention=opencliper", maps=3 * MAPS), plain) < 1e-5


def test_sense_solves_the_normal_equations(recon):
    matrix = centred(np.fft.fftn, np.eye(35), (0,))[MASK.ravel()]
    hybrid = centred(np.fft.ifftn, KSPACE, (0,))[:, MASK.ravel()]
    expected = []
    for maps, data in zip(MAPS, hybrid, strict=True):
        a = np.vstack([matrix * one for one in maps.T])
        expected.append(
            np.linalg.solve(a.conj().T @ a + 0.01 * np.eye(35), a.conj().T @ data.T.ravel())
        )
    words = ("sense", "tikhonov=0.01", "iterations=60")
    assert error(recon(KSPACE * MASK, *words, maps=MAPS), expected) < 1e-4
    assert error(recon(KSPACE, *words, maps=MAPS, mask=MASK.ravel()), expected) < 1e-4
    turned = recon((KSPACE * MASK).T, *words, "abs", maps=MAPS.T, axes="coil,y,x")
    assert error(turned.T, np.abs(expected)) < 1e-4
    corner = np.fft.ifftshift(KSPACE * MASK, (0, 1))
    unshifted = recon(corner, *words, "centered=false", maps=np.fft.ifftshift(MAPS, (0, 1)))
    assert error(np.fft.fftshift(unshifted), expected) < 1e-4


@pytest.mark.parametrize("method", ["sense", "cs", "cs wavelet=0.1", "cs tv=0.1"])
def test_a_method_unfolds_at_any_scale(recon, method):
    image = recon(KSPACE * MASK, method)
    assert fitted_error(image, IMAGE)[0] < 0.6 * fitted_error(rss(KSPACE * MASK), IMAGE)[0]
    assert abs(fitted_error(image, IMAGE)[1] - 1) < 0.03
    for scale in (1e-9, 1e12):
        assert error(recon(KSPACE * MASK * np.float32(scale), method) / scale, image) < 1e-3
    given = [recon(KSPACE * MASK, method, maps=MAPS * gain) * gain for gain in (1, 100)]
    assert error(*given) < 1e-3


def test_slices_and_frames(recon):
    random = np.random.default_rng(1)
    pulse = 1 + 0.3 * (np.arange(8) >= 4) * (abs(IMAGE) > 1.2)[..., None]
    frames = IMAGE[..., None] * pulse
    coils = np.stack([MAPS, MAPS[::-1]], -1)[:, :, :, None, :]
    kspace = centred(np.fft.fftn, frames[:, :, None, :, None] * coils)
    mask = ((np.arange(35)[:, None] + random.permutation(8)) % 4 == 0)[:, None, :, None]
    kspace = (kspace * mask).astype(np.complex64)
    cine = recon(kspace, "cs", axes="x,y,coil,time,slice")
    assert cine.shape == (30, 35, 8, 2)
    alone = recon(kspace[..., 1], "sense", "tikhonov=0.01", axes="x,y,coil,time")
    both = recon(kspace, "sense", "tikhonov=0.01", axes="x,y,coil,time,slice")
    assert error(both[..., 1], alone) < 1e-3
    for one in (0, 1):
        errors = [fitted_error(result[..., one], frames)[0] for result in (cine, both)]
        assert errors[0] < 0.5 * errors[1]


def test_a_volume_in_double_precision(recon):
    image, _, kspace = simulated((14, 18, 15), 5)
    mask = lines(18, 2, 8)[:, None] | lines(15, 15, 0)
    result = recon(kspace.astype(complex) * mask[..., None], "cs", axes="x,y,z,coil")
    assert result.dtype == np.complex128 and fitted_error(result, image)[0] < 0.05


def test_maps_are_the_coils(ndcl, recon):
    np.save("full.npy", KSPACE)
    ndcl("maps", "full.npy", "m.npy", "--axes", "x,y,coil")
    assert abs((np.load("m.npy").conj() * MAPS).sum(2))[IMAGE != 0].min() > 0.995
    for options in (("--coils", 4), ()):
        ndcl("maps", "full.npy", "m.mat", "--axes", "x,y,coil", *options)
        small = recon(KSPACE, "combine", "--coils", 4, "--maps", "m.mat")
        assert error(abs(small), abs(IMAGE)) < 0.01


def test_the_maps_are_a_further_result(ndcl, recon, loaded):
    image = recon(KSPACE * MASK, "sense", "--save", "maps=m.npy")
    assert error(recon(KSPACE * MASK, "sense", "--maps", "m.npy"), image) < 1e-4
    words = ["--axes", "x,y,coil", "--save", "maps=both.mat", "sense", "abs"]
    ndcl("recon", "k.npy", "both.mat", *words)
    assert np.array_equal(loaded("both.mat:maps"), np.load("m.npy"))
    assert error(loaded("both.mat:image"), abs(image)) < 1e-5
    assert "uses no maps" in recon(KSPACE, "rss", "--save", "maps=m.npy", status=2)


def test_noise_whitens_the_coils(recon):
    random = np.random.default_rng(3)
    mixing = (np.eye(6) + 0.3j * random.normal(size=(6, 6))) * [1, 1, 1, 1, 1, 10]
    noise, added = (
        (0.02 * random.normal(size=(*shape, 6, 2)) @ [1, 1j] @ mixing).astype("c8")
        for shape in ((400,), (30, 35))
    )
    noisy = KSPACE + added
    inverse = np.linalg.inv(noise.T @ noise.conj())
    weighted = MAPS.conj() @ inverse
    best = (weighted * centred(np.fft.ifftn, noisy)).sum(2) / (weighted * MAPS).sum(2)
    assert error(recon(noisy, "combine", maps=MAPS, noise=noise), best) < 1e-3
    assert error(best, IMAGE) < 0.6 * error(recon(noisy, "combine", maps=MAPS), IMAGE)
    own = recon(noisy, "combine", "--save", "maps=m.npy", noise=noise.T)
    assert error(recon(noisy, "combine", "--maps", "m.npy", noise=noise), own) < 1e-3
    assert "one axis for the 6 coils" in recon(noisy, "rss", noise=noise[:, :5], status=2)


@pytest.mark.parametrize("method", ["sense", "cs"])
def test_a_tolerance_ends_the_iterations(ndcl, recon, method):
    settled = recon(KSPACE * MASK, method, "iterations=200")
    words = ("--axes", "x,y,coil", method, "iterations=200", "tolerance=3e-3")
    said = ndcl("recon", "k.npy", "out.npy", *words).stderr
    assert int(said.split(" iterations")[0].split()[-1]) < 100
    assert error(np.load("out.npy"), settled) < 0.05


def test_two_sets_hold_an_object_that_folds_over(ndcl, recon):
    image, maps, _ = simulated((30, 70), 6)
    image = image * np.random.default_rng(2).normal(size=image.shape)
    kspace = centred(np.fft.fftn, image[..., None] * maps)[:, 1::2].astype(np.complex64)
    errors = [error(abs(recon(kspace, "combine")), rss(kspace))]
    errors.append(error(np.linalg.norm(recon(kspace, "combine", "sets=2"), axis=2), rss(kspace)))
    assert errors[1] < 0.02 < errors[0]
    ndcl("maps", "k.npy", "m.npy", "--axes", "x,y,coil", "--sets", 2)
    assert recon(kspace, "sense", "--maps", "m.npy").shape == (30, 35, 2)


def test_files_that_name_their_axes(ndcl, loaded):
    rows = MASK.reshape(35, 1).astype(np.uint32)
    arrays = {"KData": KSPACE.transpose(1, 0, 2), "SensitivityMaps": MAPS.transpose(1, 0, 2)}
    arrays |= {"Dims": np.uint32([[2, 1, 6, 1, 1, 30, 35]]), "SamplingMasks": rows}
    scipy.io.savemat("k.mat", arrays)
    ndcl("recon", "k.mat", "k.mat:image", "sense", "tikhonov=0")
    assert error(loaded("k.mat:image").squeeze().T, IMAGE) < 1e-2
    assert "would replace" in ndcl("recon", "k.mat", "k.mat", "rss", status=2).stderr

    np.save("k.npy", (KSPACE * MASK)[:, :, None, :])
    ndcl("convert", "k.npy", "k.cfl")
    ndcl("maps", "k.cfl", "m.cfl")
    ndcl("recon", "k.cfl", "given.cfl", "sense", "--maps", "m.cfl")
    ndcl("recon", "k.cfl", "own.cfl", "sense")
    ndcl("compare", "given.cfl", "own.cfl", "--tol", 1e-4)


def test_what_cannot_be_reconstructed_says_why(ndcl, recon):
    spoilt = KSPACE.copy()
    spoilt[3, 4, 1] = np.nan
    assert "NaN" in recon(spoilt, "rss", status=2) and "(3,4,0)" in recon(spoilt, "cs", status=2)
    assert "all zeros" in recon(0 * KSPACE, "sense", status=2)
    assert "no calibration region" in recon(KSPACE * lines(35, 2, 2)[:, None], "cs", status=2)
    assert "along coil must be 6, not 5" in recon(KSPACE, "sense", maps=MAPS[..., :5], status=2)
    assert "along y must be 35 or 1" in recon(KSPACE, "sense", mask=np.ones((30, 34)), status=2)
    assert "maps hold NaN" in recon(KSPACE, "sense", maps=spoilt, status=2)
    assert "named time" in recon(KSPACE, "cs", "time_tv=1", status=2)
    assert "did you mean 'sense'" in recon(KSPACE, "sens", status=2)
    assert "--axes" in ndcl("recon", "k.npy", "out.npy", "rss", status=2).stderr
    assert "--axes" in ndcl("run", "k.npy", "out.npy", "rss", status=2).stderr
    assert not Path("out.npy").exists()


@needs_posix("terminals")
def test_a_long_run_shows_progress_and_ends_on_ctrl_c():
    np.save("k.npy", KSPACE * MASK)
    ours, theirs = os.openpty()
    words = ["recon", "k.npy", "out.npy", "--axes", "x,y,coil", "cs", "iterations=100000"]
    with subprocess.Popen([BIN / "ndcl", *words], stderr=theirs) as run:
        os.close(theirs)
        shown = b""
        while b"/100000, residual" not in shown:
            shown += os.read(ours, 1000)
        run.send_signal(signal.SIGINT)
        assert run.wait(10) == -signal.SIGINT
    assert names_in() == ["k.npy"]


def test_the_real_brain(ndcl, loaded, real_data):
    folder = real_data / "kspace/espirit"
    truth = rss(loaded(folder / "full.cfl"), (0, 1, 2), 3)
    ndcl("recon", folder / "full.cfl", "out.mat", "rss")
    assert error(loaded("out.mat"), truth) < 1e-5
    for method, limit in {"sense": 0.047, "cs": 0.040}.items():
        ndcl("recon", folder / "und2x2.cfl", "out.mat", method)
        found, scale = fitted_error(loaded("out.mat"), truth)
        assert found < limit and abs(scale - 1) < 0.03


def test_the_real_head_of_one_coil(ndcl, loaded, real_data):
    path = real_data / "kspace/larson/se_t1_sag_data.mat"
    ndcl("recon", f"{path}:data", "out.mat", "combine")
    assert error(loaded("out.mat"), centred(np.fft.ifftn, scipy.io.loadmat(path)["data"])) < 1e-12


def test_the_manuals_commands_run(documented):
    Path("data").symlink_to(ROOT / "data")
    assert documented("mri.md", {}) == 4


def test_likely_slips_are_refused(ndcl, recon):
    corner = np.fft.ifftshift(KSPACE, (0, 1))
    assert "add centered=false" in recon(corner, "rss", status=2)
    assert error(np.fft.fftshift(recon(corner, "rss", "centered=false")), rss(KSPACE)) < 1e-5
    assert "30 coils of 6x35" in recon(KSPACE, "rss", axes="coil,y,x", status=2)
    assert "uses no maps" in recon(KSPACE, "rss", maps=MAPS, status=2)
    assert "write --maps FILE" in recon(KSPACE, "sense", "maps=maps.npy", status=2)
    for option in ("maps", "mask"):
        words = ("recon", "k.npy", "maps.npy", "sense", f"--{option}", "maps.npy")
        assert f"would replace the {option}" in ndcl(*words, status=2).stderr
