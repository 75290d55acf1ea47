"""Writes kspace.mat: a noisy 96x96 phantom as six coils see it, with three lines in ten."""

from pathlib import Path

import numpy as np
import scipy.io

SIDE = 96
# The centre, the half axes and the brightness of each ellipse.
ELLIPSES = [
    (0, 0, 0.72, 0.9, 200),
    (0, 0, 0.65, 0.82, -110),
    (-0.22, -0.05, 0.12, 0.35, -60),
    (0.22, -0.05, 0.1, 0.28, -60),
    (0, -0.5, 0.2, 0.14, 50),
    *[(at, 0.55, 0.035, 0.035, 70) for at in (-0.2, 0, 0.2)],
]


def main() -> None:
    random = np.random.default_rng(1)
    x, y = np.meshgrid(*[np.linspace(-1, 1, SIDE)] * 2, indexing="ij")
    image = sum(
        level / (1 + np.exp(np.minimum(50, (np.hypot((x - a) / w, (y - b) / h) - 1) * w * 200)))
        for a, b, w, h, level in ELLIPSES
    )
    maps = 1 / ((x + 1j * y)[..., None] - 1.5 * np.exp(2j * np.pi * np.arange(6) / 6))
    coils = np.asarray(image)[..., None] * maps / np.linalg.norm(maps, axis=2, keepdims=True)
    plane = (0, 1)
    kspace = np.fft.fftshift(np.fft.fft2(np.fft.ifftshift(coils, plane), axes=plane), plane) / SIDE
    kspace += random.normal(size=kspace.shape) + 1j * random.normal(size=kspace.shape)
    line = np.arange(SIDE) - SIDE // 2
    kspace[:, (line % 5 != 0) & (abs(line) > 6)] = 0
    path = Path(__file__).with_name("kspace.mat")
    scipy.io.savemat(path, {"kspace": kspace.astype(np.complex64)}, do_compression=True)


if __name__ == "__main__":
    main()
