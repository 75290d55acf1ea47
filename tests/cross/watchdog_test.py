"""Long launches in parts. A stand-in whose clock is very slow splits those of small arrays."""

import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from stand_in import GPUS, can_stand_in

pytestmark = pytest.mark.skipif(not can_stand_in(), reason="it needs Linux and a compiler")

SCRIPT = """if True:
    import ndcl, ndcl.numpy as xp, numpy as np
    random = np.random.default_rng(1)
    def noise(*shape):
        return ndcl.asarray(random.random(shape, np.float32))
    image = noise(150, 170)
    loop = "float sum = 0; for (int i = 0; i < n; ++i) { sum += at(1, 0) * i; } return sum;"
    results = [
        ndcl.nlm(image, size=5, patch=3, noise=0.3),
        ndcl.correlate(noise(70, 90), weights=noise(111, 111), method="direct"),
        ndcl.stencil(noise(600, 170), code=loop, n=500),
        ndcl.median(image, size=11),
        ndcl.median(noise(200, 230), size=61),
        ndcl.gaussian(noise(600, 170), sigma=(20, 0)),
        ndcl.mean(noise(1300, 10), size=(1101, 1)),
        ndcl.mppca(noise(8, 9, 7, 30)),
        noise(200, 90) @ noise(90, 300),
        noise(9, 90) @ noise(90, 9000),
        xp.linalg.det(noise(5000, 6, 6)),
        xp.linalg.eigvalsh(noise(70, 10, 10)),
        xp.sum(xp.exp(xp.sin(noise(700, 1, 300) * noise(1, 50, 300))), axis=2),
    ]
    np.savez("results.npz", *results)
"""
KERNELS = [
    "nlm",
    "correlate",
    "window_function",
    "median_ranks",
    "lines_gpu",
    "separable_long",
    "mppca",
    "product_tiles",
    "product_rows",
    "matrices",
    "reduce",
]


def results_and_launches(clock_mhz):
    gpu = replace(GPUS["tgllp"], units=1, clock_mhz=clock_mhz)
    log = Path(f"{clock_mhz}.log")
    stand_in = gpu.environment(Path.cwd()) | {"STAND_IN_LOG": str(log)}
    subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | stand_in, check=True)
    launches = Counter(tuple(line.split()[:2]) for line in log.read_text().splitlines())
    with np.load("results.npz") as results:
        return list(results.values()), launches


def test_split_and_whole_launches_agree():
    whole, few = results_and_launches(1_000_000)
    split, many = results_and_launches(1)
    assert {name for _, name in few} >= set(KERNELS)
    assert [key for key in few if key[1] in KERNELS and many[key] <= few[key]] == []
    for in_parts, expected in zip(split, whole, strict=True):
        np.testing.assert_array_equal(in_parts, expected)
