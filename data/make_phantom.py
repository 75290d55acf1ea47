"""Writes phantom.mat: a noisy 48x48x12 head whose inner spot pulses over 10 frames."""

from pathlib import Path

import numpy as np
import scipy.io


def main() -> None:
    x, y, z, phase = np.meshgrid(
        np.linspace(-1, 1, 48),
        np.linspace(-1, 1, 48),
        np.linspace(-0.6, 0.6, 12),
        np.linspace(0, 2 * np.pi, 10, endpoint=False),
        indexing="ij",
    )
    radius = np.sqrt((x / 0.9) ** 2 + (y / 0.7) ** 2 + z**2)
    spot = (x - 0.3) ** 2 + (y - 0.15) ** 2 + z**2 < (0.2 + 0.05 * np.sin(phase)) ** 2
    hollow = ((x + 0.25) / 0.3) ** 2 + ((y + 0.1) / 0.15) ** 2 + (z / 0.4) ** 2 < 1
    clean = 200 * (radius < 1) - 100 * (radius < 0.88) + 80 * spot - 70 * hollow
    noisy = clean + np.random.default_rng(1).normal(0, 25, clean.shape)
    path = Path(__file__).with_name("phantom.mat")
    scipy.io.savemat(path, {"phantom": noisy.round().astype(np.int16)}, do_compression=True)


if __name__ == "__main__":
    main()
