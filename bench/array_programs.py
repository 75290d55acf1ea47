"""Imaging programs in plain array code, which runs on any library's namespace `xp`."""

from collections.abc import Callable
from typing import Any

import numpy as np


def tsnr(xp: Any, bold: Any) -> Any:
    mean = xp.mean(bold, axis=0)
    return xp.where(mean > 0.2 * xp.max(mean), mean / xp.std(bold, axis=0), 0.0)


def flat_field(xp: Any, raw: Any, dark: Any, flat: Any) -> Any:
    gain = xp.mean(flat - dark) / (flat - dark)
    return xp.astype(xp.clip((xp.astype(raw, xp.float32) - dark) * gain / 16, 0.0, 255.0), xp.uint8)


def diffusion(xp: Any, image: Any) -> Any:
    for _ in range(20):
        steps = [xp.roll(image, shift, axis=axis) - image for axis in (0, 1) for shift in (1, -1)]
        image = image + 0.2 * sum(d / (1 + 100 * d * d) for d in steps)
    return image


def total_variation(xp: Any, noisy: Any) -> Any:
    def divergence(p: Any) -> Any:
        return sum(p[axis] - xp.roll(p[axis], 1, axis=axis) for axis in range(3))

    p = [xp.zeros_like(noisy)] * 3
    for _ in range(10):
        u = divergence(p) - noisy / 0.1
        slopes = [xp.roll(u, -1, axis=axis) - u for axis in range(3)]
        norm = 1 + xp.sqrt(sum(s * s for s in slopes)) / 12
        p = [(q + s / 12) / norm for q, s in zip(p, slopes, strict=True)]
    return noisy - 0.1 * divergence(p)


def linear_model(xp: Any, series: Any, design: Any, inverse: Any) -> Any:
    betas = inverse @ series
    rest = series - design @ betas
    return betas[0, :] / xp.sqrt(xp.sum(rest * rest, axis=0) / (series.shape[0] - design.shape[1]))


def sense(xp: Any, kspace: Any, maps: Any, mask: Any) -> Any:
    def back(samples: Any) -> Any:
        return xp.sum(
            xp.conj(maps) * xp.fft.ifftn(mask * samples, axes=(2, 3), norm="ortho"),
            axis=1,
            keepdims=True,
        )

    def dot(a: Any, b: Any) -> Any:
        return xp.sum(xp.real(xp.conj(a) * b))

    r = p = back(kspace)
    x, old = xp.zeros_like(r), dot(r, r)
    for _ in range(10):
        q = back(xp.fft.fftn(maps * p, axes=(2, 3), norm="ortho")) + 0.01 * p
        step = old / dot(p, q)
        x, r = x + step * p, r - step * q
        new = dot(r, r)
        p, old = r + new / old * p, new
    return xp.abs(x)


def richardson_lucy(xp: Any, data: Any, psf: Any) -> Any:
    def blur(a: Any, spectrum: Any) -> Any:
        return xp.fft.irfftn(xp.fft.rfftn(a) * spectrum, s=data.shape, axes=(0, 1, 2))

    otf, estimate = xp.fft.rfftn(psf / xp.sum(psf)), data
    for _ in range(10):
        estimate = estimate * blur(data / (blur(estimate, otf) + 1e-6), xp.conj(otf))
    return estimate


def clusters(xp: Any, pixels: Any, centres: Any) -> Any:
    for _ in range(5):
        nearest = xp.argmin(xp.sum((pixels[:, None, :] - centres[None, :, :]) ** 2, axis=2), axis=1)
        member = xp.astype(nearest[:, None] == xp.arange(centres.shape[0])[None, :], xp.float32)
        centres = (member.T @ pixels) / xp.sum(member, axis=0)[:, None]
    return centres


def heat(xp: Any, u: Any) -> Any:
    for _ in range(20):
        rows = xp.concat([u[:1, :], u, u[-1:, :]], axis=0)
        columns = xp.concat([u[:, :1], u, u[:, -1:]], axis=1)
        u = u + 0.2 * (rows[2:, :] + rows[:-2, :] + columns[:, 2:] + columns[:, :-2] - 4 * u)
    return u


def wave(xp: Any, u: Any, speeds: Any) -> Any:
    old = u
    for _ in range(10):
        around = sum(xp.roll(u, shift, axis=axis) for axis in range(3) for shift in (1, -1))
        u, old = 2 * u - old + speeds * (around - 6 * u), u
    return u


def white_balance(xp: Any, picture: Any) -> Any:
    balanced = picture / xp.mean(picture, axis=(0, 1))
    brightest = xp.max(balanced, axis=2)
    return (brightest - xp.min(balanced, axis=2)) / (brightest + xp.sum(balanced, axis=2))


def inputs_of(name: str, n: int) -> list[Any]:
    """A size of 3 suits a CPU, and 8 a GPU."""
    rng = np.random.default_rng(0)

    def real(*shape: int) -> Any:
        return rng.random(shape, np.float32)

    def both(*shape: int) -> Any:
        return real(*shape) - 0.5 + 1j * (real(*shape) - 0.5)

    design, side, box = real(200, 6), 256 * n, (16 * n, 48 * n, 48 * n)
    makers: dict[str, Callable[[], list[Any]]] = {
        "tsnr": lambda: [real(200, 9 * n, 13 * n, 13 * n)],
        "flat_field": lambda: [
            rng.integers(100, 4000, (4 * n, side, side), np.uint16),
            real(side, side),
            2 + real(side, side),
        ],
        "diffusion": lambda: [real(500 * n, 520 * n) / 10],
        "total_variation": lambda: [real(24 * n, 50 * n, 52 * n)],
        "linear_model": lambda: [real(200, 1500 * n**3), design, np.linalg.pinv(design)],
        "sense": lambda: [
            both(2 * n, 12, 32 * n, 32 * n),
            both(1, 12, 32 * n, 32 * n),
            np.float32(real(2 * n, 1, 32 * n, 1) < 0.4),
        ],
        "richardson_lucy": lambda: [1 + real(*box), real(*box) ** 99],
        "clusters": lambda: [real(20000 * n**3, 3), real(8, 3)],
        "heat": lambda: [real(511 * n, 499 * n + 1)],
        "wave": lambda: [real(40 * n, 44 * n, 48 * n), real(40 * n, 44 * n, 48 * n) / 5],
        "white_balance": lambda: [real(600 * n, 800 * n, 3)],
    }
    return makers[name]()


PROGRAMS: dict[str, Callable[..., Any]] = {
    program.__name__: program
    for program in (
        tsnr,
        flat_field,
        diffusion,
        total_variation,
        linear_model,
        sense,
        richardson_lucy,
        clusters,
        heat,
        wave,
        white_balance,
    )
}
