"""The steps that measure and restore, beside the fastest peer for each."""

import functools
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import scipy.ndimage
from common import beside, milliseconds, output_of, print_table, random_array, steps_seconds
from peers import CuPy

Row = list[str]


@functools.cache
def blobs(shape: tuple[int, ...], sigma: float) -> Any:
    """Half of the volume, in shapes of about that size. The axes are reversed."""
    values = random_array(shape, "float32")
    return scipy.ndimage.uniform_filter(values, int(4 * sigma) + 1, mode="wrap") > 0.5


def gaussian_psf(side: int, rank: int = 3) -> Any:
    offsets = np.indices((side,) * rank) - side // 2
    psf = np.exp(-(offsets**2).sum(0) / (side / 4) ** 2).astype("f4")
    return psf / psf.sum()


def diffusion(shape: tuple[int, ...]) -> Any:
    """Six components and noise, with the axes reversed."""
    random = np.random.default_rng(2)
    series = random.standard_normal(shape[::-1], np.float32)
    series += np.tensordot(
        5 * random.standard_normal((shape[-1], 6), np.float32),
        random.standard_normal((6, *shape[-2::-1]), np.float32),
        1,
    )
    return series + 50


def host_seconds(work: Callable[[], object], rounds: int = 3) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


class Race:
    def __init__(self, ndcl: Path, folder: Path) -> None:
        self.ndcl, self.folder = ndcl, folder

    def row(self, steps: str, array: Any, what: str, peer: str, theirs: float | None) -> Row:
        ours = steps_seconds(self.ndcl, self.folder, steps, array)
        words = steps.replace(f"{self.folder}/", "")
        title = f"`{words}`, {'x'.join(map(str, array.shape[::-1]))} {what}".rstrip()
        return [title, milliseconds(ours), f"{peer}: {beside(theirs, ours)}" if theirs else ""]

    def deconvolving(self, psf: Any, border: str) -> str:
        np.save(self.folder / "psf.npy", psf.T)
        return f"deconvolve psf={self.folder}/psf.npy iterations=10 border={border}"


def on_gpu(race: Race) -> Iterator[Row]:
    cupy, ndimage = import_module("cupy"), import_module("cupyx.scipy.ndimage")
    peer, shape = CuPy(""), (512, 512, 256)
    values = random_array(shape, "float32")

    def row(steps: str, array: Any, what: str, function: Any) -> Row:
        return race.row(steps, array, what, "CuPy", peer.seconds(function, array))

    edt = functools.partial(ndimage.distance_transform_edt, float64_distances=False)
    for what, mask in {"blobs": blobs(shape, 4), "noise": values > 0.5}.items():
        yield row("label", mask, what, lambda x: ndimage.label(x)[0])
        yield row("distance", mask, what, edt)
    yield row("distance", values > 1e-6, "with few zeros", edt)
    yield row("histogram", values, "", lambda x: cupy.histogram(x, 256)[0])
    yield row("reduce op=percentile q=98", values, "", lambda x: cupy.percentile(x, 98))
    ball = cupy.asarray(((np.indices((11,) * 3) - 5) ** 2).sum(0) <= 25)
    steps = "min size=11 footprint=ball"
    yield row(steps, values, "", lambda x: ndimage.minimum_filter(x, footprint=ball))

    psf, cube = gaussian_psf(31), random_array((256,) * 3, "float32")
    spectrum = cupy.fft.rfftn(cupy.roll(cupy.pad(cupy.asarray(psf), (0, 225)), -15, (0, 1, 2)))
    mirrored = spectrum.conj()

    def richardson_lucy(data: Any) -> Any:
        estimate = data.copy()
        for _ in range(10):
            ratio = data / cupy.fft.irfftn(cupy.fft.rfftn(estimate) * spectrum)
            estimate *= cupy.fft.irfftn(cupy.fft.rfftn(ratio) * mirrored)
        return estimate

    yield row(race.deconvolving(psf, "wrap"), cube, "", richardson_lucy)
    yield race.row("mppca", diffusion((140, 140, 90, 100)), "", "", None)
    yield race.row("nlm", cube, "", "", None)


def mppca_beside_mrtrix(race: Race) -> Row:
    nibabel = import_module("nibabel")
    given, result = race.folder / "dwi.nii", race.folder / "denoised.nii"
    nibabel.save(nibabel.Nifti1Image(diffusion((40, 40, 20, 68)).T, np.eye(4)), given)
    ours = host_seconds(lambda: output_of(race.ndcl, "run", given, result, "mppca"))
    peer = ""
    if shutil.which("dwidenoise"):
        theirs = host_seconds(lambda: output_of("dwidenoise", "-force", given, result), 1)
        peer = f"MRtrix: {beside(theirs, ours)}"
    return ["The whole command with `mppca`, 40x40x20x68", milliseconds(ours), peer]


def calls_from_python() -> Iterator[Row]:
    """NumPy in and out, on both sides."""
    ndcl, glm = import_module("ndcl"), import_module("nilearn.glm")
    feature, morphology, restoration = (
        import_module(f"skimage.{name}") for name in ("feature", "morphology", "restoration")
    )

    def row(title: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object]) -> Row:
        own = host_seconds(ours, 9)
        return [
            f"{title}, from Python",
            milliseconds(own),
            f"{peer}: {beside(host_seconds(theirs), own)}",
        ]

    def eigenvalues(image: Any) -> Any:
        matrix = feature.hessian_matrix(image, 2, use_gaussian_derivatives=False)
        return feature.hessian_matrix_eigvals(matrix)

    for shape in ((2048, 2048), (256, 256, 32)):
        image = random_array(shape, "float32")
        title = f"`hessian sigma=2`, {'x'.join(map(str, shape))}"
        ours = functools.partial(ndcl.hessian, image, sigma=2)
        yield row(title, ours, "scikit-image", functools.partial(eigenvalues, image))
    hills = (4000 * scipy.ndimage.gaussian_filter(random_array((2048, 2048), "float32"), 4)).astype(
        "u2"
    )
    yield row(
        "`peaks`, 2048x2048 uint16",
        lambda: ndcl.peaks(hills),
        "scikit-image",
        lambda: morphology.local_maxima(hills),
    )
    part = hills[:512, :512].copy()
    yield row(
        "`rolling_ball radius=50`, 512x512 uint16",
        lambda: ndcl.rolling_ball(part, radius=50),
        "scikit-image",
        lambda: restoration.rolling_ball(part, radius=50),
    )

    series = random_array((80, 80, 35, 200), "float32")
    design = np.column_stack([random_array((11, 200), "float64"), np.ones(200)])

    def nilearns() -> Any:
        fit = glm.first_level.run_glm(series.reshape(200, -1), design, noise_model="ols")
        return glm.compute_contrast(*fit, np.eye(12)[0]).stat()

    ours = functools.partial(ndcl.regress, series, design=design, contrast=1, axis=0, results="t")
    yield row("`regress` on 12 regressors, 80x80x35x200", ours, "nilearn", nilearns)


def on_cpu(race: Race) -> Iterator[Row]:
    cc3d, edt, restoration = map(import_module, ("cc3d", "edt", "skimage.restoration"))
    shape = (512, 512, 64)
    values = random_array(shape, "float32")
    for what, mask in {"blobs": blobs(shape, 4), "noise": values > 0.5}.items():
        labelling = functools.partial(cc3d.connected_components, mask, connectivity=6)
        yield race.row("label", mask, what, "cc3d", host_seconds(labelling))
    for what, mask in {"blobs": blobs(shape, 4), "with few zeros": values > 1e-6}.items():
        measuring = functools.partial(edt.edt, mask, parallel=0)
        yield race.row("distance", mask, what, "edt", host_seconds(measuring))
    yield race.row(
        "histogram", values, "", "NumPy", host_seconds(lambda: np.histogram(values, 256))
    )
    theirs = host_seconds(lambda: np.percentile(values, 98))
    yield race.row("reduce op=percentile q=98", values, "", "NumPy", theirs)

    for own, size, patch in (((1024, 1024), 15, 5), ((128, 128, 64), 7, 3)):
        small = random_array(own, "float32")
        means = functools.partial(restoration.denoise_nl_means, small, patch, size // 2, 0.2)
        yield race.row("nlm", small, "", "scikit-image", host_seconds(means, 1))
    psf, cube = gaussian_psf(31), random_array((256, 256, 64), "float32")
    theirs = host_seconds(lambda: restoration.richardson_lucy(cube, psf, 10, clip=False), 1)
    yield race.row(race.deconvolving(psf, "constant"), cube, "", "scikit-image", theirs)
    yield mppca_beside_mrtrix(race)
    yield from calls_from_python()


def report(ndcl: Path, folder: Path, is_gpu: bool) -> None:
    sys.path.insert(0, str(ndcl.parent.parent / "python"))
    rows = (on_gpu if is_gpu else on_cpu)(Race(ndcl, folder))
    print_table("Measuring and restoring", ["Work", "ndcl", "Peer"], rows)
    import_module("growth").report()
