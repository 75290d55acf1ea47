"""K-space to reconstruct, with the truth to judge by. Arrays are x, y, z, coil and time."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.ndimage

SPACE = (0, 1, 2)


@dataclass
class Scan:
    title: str
    kspace: Any
    truth: Any
    maps: Any = None
    # In BART's shape and units. The k-space is then 1 x samples x spokes x coil x time.
    trajectory: Any = None

    def error(self, image: Any) -> float:
        """Of the magnitude, where the truth is above a tenth of its peak, at the best scale."""
        inside = self.truth > 0.1 * self.truth.max()
        ours, true = np.abs(image.reshape(self.truth.shape))[inside], self.truth[inside]
        ours = ours.astype(np.float64)
        return float(
            np.linalg.norm(ours * (ours @ true) / (ours @ ours) - true) / np.linalg.norm(true)
        )


def read_cfl(base: Path) -> Any:
    shape = [int(word) for word in base.with_suffix(".hdr").read_text().splitlines()[1].split()]
    values = np.fromfile(base.with_suffix(".cfl"), np.complex64)
    return values.reshape([*(shape + [1] * 4)[:4], -1], order="F")


def write_cfl(base: Path, array: Any) -> Path:
    shape = [*array.shape[:4], *[1] * 6, array.shape[4]]
    base.with_suffix(".hdr").write_text(f"# Dimensions\n{' '.join(map(str, shape))}\n")
    array.astype(np.complex64).ravel("F").tofile(base.with_suffix(".cfl"))
    return base


def centred(transform: Any, array: Any) -> Any:
    return np.fft.fftshift(
        transform(np.fft.ifftshift(array, SPACE), axes=SPACE, norm="ortho"), SPACE
    )


def rss(kspace: Any) -> Any:
    return np.linalg.norm(
        centred(np.fft.ifftn, kspace.astype(np.complex128)), axis=3, keepdims=True
    )


def noise(random: Any, shape: tuple[int, ...]) -> Any:
    return (random.normal(size=shape) + 1j * random.normal(size=shape)) / np.sqrt(2)


def coil_maps(width: int, height: int, coils: int) -> Any:
    """Loops on a circle round the image, with unit norm over the coils."""
    x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height), indexing="ij")
    centres = 1.5 * np.exp(2j * np.pi * np.arange(coils) / coils)
    maps = (1 / ((x + 1j * y)[..., None] - centres))[:, :, None, :, None]
    return maps / np.linalg.norm(maps, axis=3, keepdims=True)


def drawn(random: Any, radius: Any, factor: float) -> Any:
    """Keeps one in `factor`, more of them near the centre, and all where `radius` is 0."""
    keys = random.exponential(size=radius.shape) * (radius > 0) * (0.25 + radius) ** 2
    return keys <= np.quantile(keys, 1 / factor)


def line_mask(random: Any, length: int, factor: float, centre: int) -> Any:
    distance = np.abs(np.arange(length) - length // 2 + 0.5)
    return drawn(random, np.where(distance < centre / 2, 0, distance / length * 2), factor)


def poisson_brain(data: Path) -> Any:
    return np.load(data / "kspace/sigpy/cartesian_ksp.npy").transpose(1, 2, 0)[None, ..., None]


def brains(data: Path) -> Iterator[Scan]:
    random = np.random.default_rng(7)
    full = read_cfl(data / "kspace/espirit/full")
    truth = rss(full)
    under = read_cfl(data / "kspace/espirit/und2x2")
    yield Scan("`und2x2`", under, truth)

    level = np.sqrt(np.mean(truth**2)) / 30
    noisy = full + level * noise(random, full.shape)
    yield Scan("the same, with noise added", noisy * (under != 0), truth)
    line = np.arange(180)
    regular = (line % 3 == 0) | (np.abs(line - 89.5) < 12)
    yield Scan("every third line", full * regular[:, None, None], truth)
    lines = line_mask(random, 180, 4, 16)[:, None, None]
    yield Scan("random lines, 4x", full * lines, truth)
    y, z = np.ogrid[-114.5:115, -89.5:90]
    radius = np.hypot(y / 115, z / 90) * ((np.abs(y) > 10) | (np.abs(z) > 10))
    points = drawn(random, radius, 6)[:, :, None, None]
    yield Scan("random points, 6x", full * points, truth)
    yield Scan("the same, with noise added", noisy * points, truth)
    yield Scan("the Poisson-disc mask, 8x", full * (poisson_brain(data) != 0), truth)


def cine(data: Path, factor: int, size: int = 160, coils: int = 8, level: float = 0.02) -> Scan:
    """The cardiac frames with simulated coils, and other lines in each frame."""
    random = np.random.default_rng(factor)
    frames = scipy.io.loadmat(data / "volumes/opencliper/recon_fullySampled.mat")["XData"]
    # They come from a transform without shifts, which leaves a sign that alternates.
    frames = frames * (-1) ** np.add.outer(range(160), range(160))[..., None]
    frames = scipy.ndimage.zoom(frames, (size / 160, size / 160, 1))[:, :, None, None, :]
    maps = coil_maps(size, size, coils)
    kspace = centred(np.fft.fftn, frames * maps)
    kspace += level * np.sqrt(np.mean(np.abs(frames) ** 2)) * noise(random, kspace.shape)
    masks = np.stack([line_mask(random, size, factor, 4) for _ in range(frames.shape[-1])], -1)
    return Scan(f"cine, {factor}x", kspace * masks[:, None, None, :], np.abs(frames), maps)


def golden_spokes(size: int, samples: int, spokes: int) -> Any:
    angles = np.pi * np.arange(spokes) * 2 / (1 + np.sqrt(5))
    points = np.outer((np.arange(samples) - samples // 2) * size / samples, np.exp(1j * angles))
    return np.stack([points.real, points.imag, 0 * points.real])[..., None, None]


def radial_brain(data: Path, spokes: int = 48) -> Scan:
    """The brain, with its k-space cropped to a square, as FINUFFT samples it."""
    square = read_cfl(data / "kspace/espirit/full")[:, 25:205].astype(np.complex128)
    images = centred(np.fft.ifftn, square)[0, ..., 0]
    trajectory = golden_spokes(180, 360, spokes)
    x, y = (2 * np.pi / 180 * row.ravel() for row in trajectory[:2])
    samples = import_module("finufft").nufft2d2(x, y, images.transpose(2, 0, 1).copy(), eps=1e-9)
    kspace = samples.T.reshape(1, 360, spokes, -1, 1) / 180
    truth = np.linalg.norm(images, axis=2)[..., None, None, None]
    return Scan(f"{spokes} golden-angle spokes", kspace, truth, trajectory=trajectory)
