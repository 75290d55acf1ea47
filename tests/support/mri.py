"""Simulated scans, and NumPy's answers."""

import numpy as np


def centred(transform, array, axes=(0, 1)):
    return np.fft.fftshift(transform(np.fft.ifftshift(array, axes), axes=axes, norm="ortho"), axes)


def rss(kspace, axes=(0, 1), coil=2):
    return np.linalg.norm(centred(np.fft.ifftn, kspace.astype(complex), axes), axis=coil)


def simulated(shape, coils):
    """A blocky object with a phase, maps of norm 1, and their k-space, with the coils last."""
    grid = np.meshgrid(*(np.linspace(-1, 1, n) for n in shape), indexing="ij")
    x, y = grid[:2]
    inside = sum(axis**2 for axis in grid) < 0.7
    image = inside * (1 + 0.5 * (abs(x - 0.2) < 0.2) * (abs(y) < 0.3)) * np.exp(0.5j * x)
    places = np.random.default_rng(0).normal(size=(coils, len(shape)))
    places *= 1.3 / np.linalg.norm(places, axis=1, keepdims=True)
    near = [sum((axis - at) ** 2 for axis, at in zip(grid, one, strict=True)) for one in places]
    maps = np.stack([np.exp(-d / 2 + 1j * (c + d / 2)) for c, d in enumerate(near)], -1)
    maps /= np.linalg.norm(maps, axis=-1, keepdims=True)
    kspace = centred(np.fft.fftn, image[..., None] * maps, tuple(range(len(shape))))
    return image, maps.astype(np.complex64), kspace.astype(np.complex64)


def lines(length, step, centre):
    return (np.arange(length) % step == 0) | (abs(np.arange(length) - length // 2) <= centre // 2)


def error(image, truth):
    return np.linalg.norm(image - truth) / np.linalg.norm(truth)


def fitted_error(image, truth):
    """The magnitude's error where the truth is bright, at the best scale, and that scale."""
    inside = abs(truth) > 0.1 * abs(truth).max()
    ours, true = abs(image.reshape(truth.shape))[inside].astype(float), abs(truth)[inside]
    scale = ours @ true / (ours @ ours)
    return error(scale * ours, true), scale


def radial(size, spokes):
    """Golden-angle spokes, as coordinates x samples x spokes, in cycles per field of view."""
    angles = np.arange(spokes) * np.pi * (np.sqrt(5) - 1) / 2
    return np.stack(
        [np.outer(np.arange(-size, size) / 2, turn(angles)) for turn in (np.cos, np.sin)]
    )


def fourier_matrix(shape, points):
    """The defining sum, with a row for each sample and a column for each pixel."""
    places = np.stack(np.meshgrid(*((np.arange(n) - n // 2) / n for n in shape), indexing="ij"))
    turns = points.reshape(len(shape), -1).T @ places.reshape(len(shape), -1)
    return np.exp(-2j * np.pi * turns) / np.sqrt(np.prod(shape))


def sampled(images, points):
    rank = len(points)
    matrix = fourier_matrix(images.shape[:rank], points)
    samples = matrix @ images.reshape(matrix.shape[1], -1)
    return samples.reshape(points.shape[1:] + images.shape[rank:]).astype(np.complex64)
