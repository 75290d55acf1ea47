"""A broad set of jobs. `python jobs.py FOLDER NAME...` runs some, and leaves for each N.npz with
its results or N.txt with its error, where N is its number. With --log first, N.log gets its
launches on a stand-in, which then runs only those that the host's choices depend on."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ndcl
import ndcl.numpy as xp
import numpy as np
import scipy.ndimage

sys.path.append(str(Path(__file__).parents[1]))
from support import mri
from support.peers import random_values

PLANE, VOLUME, SERIES = (520, 512), (40, 96, 128), (12, 20, 48, 64)
ODD = (31, 109, 91)


@dataclass(frozen=True)
class Job:
    run: Callable
    # Whether the host chooses kernels by what earlier ones found.
    looks_at_values: bool = False
    tolerance: float = 2e-5
    asks_for_double: bool = False
    # Without, its kernels are plain or those of other jobs, and gpus.py spares the time.
    is_tabulated: bool = True


JOBS: dict[str, Job] = {}


def job(**traits):
    return lambda run: JOBS.setdefault(run.__name__.replace("_", " "), Job(run, **traits))


def noise(*shape, dtype="float32", seed=1):
    return ndcl.asarray(random_values(shape, dtype, seed))


def blobs(*shape):
    smooth = scipy.ndimage.gaussian_filter(random_values(shape, "float32") - 0.5, 3)
    return smooth / smooth.std()


def steps(text, shape, dtype="float32", operands=None, **traits):
    def run():
        others = {name: random_values(own, "float32") for name, own in (operands or {}).items()}
        return ndcl.run(random_values(shape, dtype), text, **others)

    is_double = dtype in ("float64", "complex128")
    name = f"{text}, {'x'.join(map(str, shape))} {dtype}"
    JOBS[name] = Job(run, asks_for_double=is_double, **traits)


steps("mean size=3", SERIES)
steps("mean size=5", SERIES)
steps("mean size=9", SERIES)
steps("mean size=3", ODD, "int16")
steps("mean size=3", VOLUME, "complex64")
steps("mean size=3", VOLUME, "float64")
steps("mean size=5 nan=omit", VOLUME)
steps("mean size=51", PLANE, "uint8")
steps("mean size=1501,1", (2000, 64), is_tabulated=False)
steps("gaussian sigma=1", VOLUME)
steps("gaussian sigma=2", VOLUME)
steps("gaussian sigma=3", PLANE, "uint16")
steps("gaussian sigma=8", PLANE)
steps("scale by=2 offset=1 log gaussian sigma=1 pow exponent=1.5 clip max=0.6", PLANE)
steps("min size=3", VOLUME, "uint8")
steps("max size=7", VOLUME)
steps("open size=15 close size=15", PLANE, "uint16", is_tabulated=False)
steps("tophat size=11 footprint=ball blackhat size=11 footprint=ball", PLANE, is_tabulated=False)
steps("max size=11 footprint=ball", PLANE)
steps("median size=3", PLANE, "uint8")
steps("median size=5", PLANE)
steps("median size=7", PLANE, "uint16")
steps("median size=3", VOLUME)
steps("median size=5", VOLUME)
steps("median size=15", PLANE)
steps("median size=61", (128, 128), "uint16")
steps("percentile q=20 size=15 footprint=ball", (128, 128))
steps("std size=3", VOLUME)
steps("std size=7", PLANE)
steps("bilateral sigma=2 range=0.2", PLANE)
steps("gradient", VOLUME)
steps("laplace", VOLUME, is_tabulated=False)
steps("convolve weights=@w", VOLUME, operands={"w": (3, 3, 3)})
steps("convolve weights=@w", PLANE, operands={"w": (5, 5)}, is_tabulated=False)
steps("correlate weights=@w method=direct", PLANE, operands={"w": (15, 15)})
steps(
    "convolve weights=@w method=fft",
    PLANE,
    operands={"w": (41, 41)},
    looks_at_values=True,
    is_tabulated=False,
)
steps("stencil size=5 code='float s=0; for(int i=0;i<taps;++i) s+=tap(i)*x; return s;'", PLANE)
steps("nlm noise=0.2", (128, 128), tolerance=1e-4)
steps("nlm noise=0.2", (16, 32, 32), tolerance=1e-4, is_tabulated=False)
steps("mppca", (8, 10, 12, 20), looks_at_values=True, tolerance=1e-2)
steps("tv noise=0.2", VOLUME, tolerance=1e-4, is_tabulated=False)
steps(
    "deconvolve psf=@w iterations=3",
    (24, 56, 56),
    operands={"w": (5, 7, 7)},
    tolerance=1e-4,
    looks_at_values=True,
    is_tabulated=False,
)
steps("fft centered=true", (256, 256), "complex64")
steps("fft", (256, 256), "complex128")
steps("fft", ODD, "complex64")
steps("ifft axes=1", (64, 4096), "complex64", is_tabulated=False)
steps("fft", (1 << 18,), "complex64", is_tabulated=False)
steps("rfft irfft", (320, 1000))
steps("reduce op=sum", VOLUME)
steps("reduce op=std axes=0", VOLUME)
steps("reduce op=max axes=2", VOLUME, "uint16", is_tabulated=False)
steps("reduce op=median axes=0", VOLUME, is_tabulated=False)
steps("reduce op=percentile q=90", VOLUME, looks_at_values=True, is_tabulated=False)
steps("normalize method=zscore", VOLUME, is_tabulated=False)
steps("histogram", PLANE, "uint16", looks_at_values=True)
steps("threshold level=otsu", PLANE, "uint8", looks_at_values=True, is_tabulated=False)
steps("resize by=1.5 method=cubic", PLANE)
steps("resize by=0.5", VOLUME, is_tabulated=False)
steps(
    "pad before=3 after=2 crop start=1 flip fftshift ifftshift slice axis=0 by=2",
    VOLUME,
    is_tabulated=False,
)
steps(
    "permute order=2,0,1 stack with=@w reshape shape=-1",
    (64, 64, 64),
    operands={"w": (64,) * 3},
    is_tabulated=False,
)
steps(
    "keep as=a conj phase abs negate keep as=b use from=@a imag add value=@b",
    PLANE,
    "complex64",
    is_tabulated=False,
)
steps(
    "real subtract value=1 multiply value=3 divide value=7 repeat times=2",
    PLANE,
    "complex64",
    is_tabulated=False,
)
steps("expr code='100*sin(x)' cast to=int16", PLANE, tolerance=0.02, is_tabulated=False)


@job(looks_at_values=True)
def measure_objects():
    values = blobs(*VOLUME)
    labels, table = ndcl.run(values > 1, "label regions intensity=@w", w=values, results="regions")
    return labels, np.asarray(table), ndcl.distance(values > 0)


@job(looks_at_values=True, is_tabulated=False)
def split_objects():
    mask = ndcl.fill_holes(blobs(200, 256) > 0)
    depth = ndcl.distance(mask)
    markers = ndcl.label(ndcl.peaks(depth, size=9, level=2))
    return ndcl.watershed(-depth, markers=markers), ndcl.propagate(markers, mask=mask)


@job(tolerance=1e-4, is_tabulated=False)
def filter_in_time():
    series = ndcl.asarray(random_values((120, 32, 32), "float32"), axes="tyx", spacing=(2, 1, 1))
    return ndcl.detrend(series, order=2), ndcl.bandpass(series, low="0.01Hz", high="0.1Hz")


@job(tolerance=1e-4, is_tabulated=False)
def model_in_time():
    series = ndcl.asarray(random_values((60, 8, 32), "float32"), axes="tzx", spacing=(2, 1, 1))
    at_once = ndcl.slice_time(series, times=np.linspace(0, 1.75, 8))
    return ndcl.regress(at_once, design=random_values((60, 3), "float32"))


@job(tolerance=1e-4)
def ridges_and_background():
    image = random_values(PLANE, "float32")
    return ndcl.hessian(image, sigma=2), ndcl.rolling_ball(image, radius=12)


@job(is_tabulated=False)
def own_kernel():
    source = """kernel void twice(global const float* x, global float* y) {
      y[get_global_id(0)] = 2 * x[get_global_id(0)]; }"""
    return ndcl.kernel(random_values(PLANE, "float32"), source=source)


def moved_series(*shape):
    frames = [np.roll(blobs(*shape), shift, axis=0) for shift in (0, 1, -1)]
    return ndcl.asarray(np.stack(frames, -1), axes=",".join([*"xyz"[: len(shape)], "time"]))


@job(looks_at_values=True, tolerance=1e-2)
def register_rigid():
    return ndcl.register(moved_series(40, 40, 32))


@job(looks_at_values=True, tolerance=1e-2, is_tabulated=False)
def align():
    return ndcl.align(moved_series(64, 64))


@job(looks_at_values=True, tolerance=5e-2)
def register_bspline():
    return ndcl.register(moved_series(64, 64), model="bspline")


@job(looks_at_values=True, tolerance=5e-2)
def register_between_scans():
    fixed = blobs(40, 40, 40)
    moving = np.roll(fixed, 2, axis=0) ** 3
    return ndcl.register(moving, reference=fixed, metric="mutual_information", method="linear")


@job(tolerance=1e-4)
def warp():
    turn = np.array([[0.9, 0.1, 0, 2], [-0.1, 0.9, 0, 1], [0, 0, 1, 0.3], [0, 0, 0, 1]], "float32")
    volume = blobs(40, 40, 32)
    return [ndcl.warp(volume, transforms=turn, method=method) for method in ("linear", "cubic")]


@job(tolerance=1e-3)
def nufft():
    spokes = mri.radial(64, 40).astype("float32")
    samples = ndcl.nufft(random_values((64, 64, 8), "complex64"), trajectory=spokes)
    return samples, ndcl.nufft(samples, trajectory=spokes, adjoint=True, shape=(64, 64))


def reconstructed(method, shape=(128, 96)):
    kspace = mri.simulated(shape, 8)[2] * mri.lines(shape[1], 2, 24)[:, None]
    kspace += 0.01 * (kspace != 0) * (random_values(kspace.shape, "complex64") - 0.5 - 0.5j)
    return ndcl.recon(kspace, f"{method} abs", axes="x,y,coil")


for method in ("rss", "combine", "grappa", "sense iterations=5", "cs iterations=5"):
    JOBS[f"recon {method}"] = Job(
        partial(reconstructed, method), True, 1e-2, is_tabulated=method.startswith("cs")
    )


@job(looks_at_values=True, tolerance=1e-2)
def recon_cine():
    _, maps, kspace = mri.simulated((64, 256), 4)
    kept = np.stack([np.roll(mri.lines(256, 2, 24), frame) for frame in range(6)], -1)
    cine = kspace[..., None] * kept[:, None]
    text = "cs time_tv=0.01 low_rank=0.01 iterations=3 abs"
    return ndcl.recon(cine, text, axes="x,y,coil,time", maps=maps)


@job()
def sweep_diffusion():
    image = noise(1024, 1024) / 10
    for _ in range(8):
        gaps = [xp.roll(image, shift, axis=axis) - image for axis in (0, 1) for shift in (1, -1)]
        image = image + 0.2 * sum(gap / (1 + 100 * gap * gap) for gap in gaps)
    return image


@job()
def sweep_heat():
    heat = noise(64, 128, 128)
    for _ in range(6):
        heat = sum(xp.roll(heat, shift, axis=axis) for axis in range(3) for shift in (1, -1)) / 6
    return heat


@job(tolerance=1e-4, is_tabulated=False)
def fused_statistics():
    bold = noise(60, 16, 32, 32)
    mean = xp.mean(bold, axis=0)
    return xp.where(mean > 0.2 * xp.max(mean), mean / xp.std(bold, axis=0), 0.0)


@job()
def fused_fourier():
    maps, image = noise(8, 128, 128, dtype="complex64"), noise(128, 128, dtype="complex64")
    kept = xp.fft.fft2(maps * image) * (noise(128, 128) < 0.4)
    return xp.sum(xp.conj(maps) * xp.fft.ifft2(kept), axis=0)


@job()
def sort():
    return xp.sort(noise(300_000)), xp.argsort(noise(300_000)), xp.sort(noise(500, 200))


@job()
def scan():
    return xp.cumulative_sum(noise(300_000)), xp.cumulative_prod(0.5 + noise(40, 5000), axis=0)


@job()
def products():
    large, thin = noise(1100, 256), noise(6, 1100)
    return large @ large.T, thin @ large, xp.vdot(large, large), large[:200] @ large[:200].T


@job(looks_at_values=True, tolerance=1e-3)
def small_matrices():
    results = []
    for order in (3, 20):
        root = random_values((200, order, order), "float32")
        stack = ndcl.asarray(root @ root.mT + order * np.eye(order, dtype="float32"))
        values, vectors = map(np.asarray, xp.linalg.eigh(stack))
        results += [xp.linalg.inv(stack), (vectors * values[:, None, :]) @ vectors.mT]
    return [*results, xp.linalg.det(stack / order), xp.linalg.cholesky(stack)]


@job(looks_at_values=True, is_tabulated=False)
def indices():
    values, places = noise(300, 400), noise(5000, dtype="uint8")
    changed = values.copy()
    changed[places[:50], 3] = 2
    found = xp.argmax(values, axis=1), xp.argmin(values), xp.argwhere(values > 0.99)
    counts = xp.bincount(places), xp.unique(places)
    return changed, xp.take(values, places, axis=0), *found, *counts


@job(asks_for_double=True, is_tabulated=False)
def weighted_counts():
    """They are float64, as NumPy's are."""
    return xp.bincount(noise(5000, dtype="uint8"), weights=noise(5000))


@job(tolerance=1e-4, is_tabulated=False)
def elementary_functions():
    x, z = noise(1000), noise(1000, dtype="complex64")
    names = "acos asin asinh atan atanh cos cosh exp expm1 log log1p log2 log10 sin sinh sqrt tan"
    functions = [getattr(xp, name) for name in names.split()]
    pairs = [xp.atan2, xp.hypot, xp.logaddexp, xp.pow, xp.remainder, xp.floor_divide, xp.nextafter]
    reals = sum(f(x) for f in functions) + sum(f(x + 1, x + 0.5) for f in pairs) + xp.round(9 * x)
    return reals, sum(f(z) for f in functions) + z**z / z, noise(1000, dtype="int64") // 7


@job(looks_at_values=True, tolerance=1e-4, is_tabulated=False)
def made_and_summarised():
    x, random = noise(50, 300), xp.random.default_rng(1)
    made = xp.linspace(0, 1, 300, dtype=xp.float32) + xp.arange(300, dtype=xp.float32)
    drawn = random.random(300, xp.float32) + random.standard_normal(300, xp.float32)
    ranks = xp.percentile(x, 30, axis=0) + xp.nanmean(x, axis=0) + xp.gradient(x, axis=0)
    return made, drawn, random.integers(0, 9, 300), ranks, xp.linalg.vector_norm(x)


def main(*words):
    logs = words[0] == "--log"
    folder, *names = words[logs:]
    os.chdir(folder)
    for name in names:
        number = list(JOBS).index(name)
        if logs:
            os.environ["STAND_IN_LOG"] = f"{number}.log"
            os.environ.pop("STAND_IN_SKIPS_KERNELS", None)
            if not JOBS[name].looks_at_values:
                os.environ["STAND_IN_SKIPS_KERNELS"] = "1"
        try:
            results = JOBS[name].run()
            results = results if isinstance(results, list | tuple) else [results]
            np.savez(f"{number}.npz", *map(np.asarray, results))
        except ndcl.Error as error:
            Path(f"{number}.txt").write_text(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
