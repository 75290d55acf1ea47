"""The order of named axes, the order in memory and the file format change no step's result."""

import json
import subprocess

import ndcl
import numpy as np
import pytest
import scipy.ndimage
from conftest import BIN
from support.mri import lines, simulated
from support.named import by_name, named, shuffled

RNG = np.random.default_rng(7)
SERIES = "x,y,z,time"
SPACING = {"x": 1.0, "y": 1.5, "z": 2.5, "time": 2.0}

scene = scipy.ndimage.gaussian_filter(RNG.random((24, 20, 14)), 1.5, mode="wrap")
scene = (scene - scene.min()) / np.ptp(scene)
frames = np.stack([scipy.ndimage.shift(scene, 0.2 * t, mode="grid-wrap") for t in range(5)], -1)
frames = (frames + 0.1 + 0.01 * RNG.random(frames.shape)).astype("f4")
kspace = (simulated((30, 35), 6)[2] * lines(35, 2, 14)[:, None]).astype("c8")

ARRAYS = {
    "series": named(frames, SERIES, SPACING),
    "levels": named(np.floor(8 * frames).astype("u1"), SERIES, SPACING),
    "blobs": named((frames > 0.65).astype("u1"), SERIES, SPACING),
    "kspace": named(kspace, "x,y,coil"),
    "plane": named(1 + RNG.random((24, 14), "f4"), "x,z", SPACING),
    "volume": named(scene.astype("f4"), "x,y,z", SPACING),
    "window": named(RNG.random((3, 2, 4), "f4"), "x,y,z", SPACING),
    "seeds": named(RNG.integers(1, 9, frames.shape, "i4") * (frames > 0.9), SERIES, SPACING),
    "grid": named(np.zeros((16, 30, 9), "f4"), "x,y,z", {"x": 1.5, "y": 1.0, "z": 3.0}),
    "points": RNG.uniform(-6, 6, (3, 20, 2)).astype("f4"),
}

PLAIN = """gradient laplace gaussian mean median min max open close std tophat blackhat negate abs
    real imag phase conj log normalize histogram peaks mppca flip fft ifft fftshift ifftshift rfft
    detrend align hessian"""
# What is to follow each step's name. An array other than the series comes first.
CASES = {
    **dict.fromkeys(PLAIN.split(), ""),
    **dict.fromkeys(("add", "subtract", "multiply", "divide"), "value=@plane"),
    **dict.fromkeys(("convolve", "correlate"), "weights=@window"),
    **dict.fromkeys(("distance", "label", "fill_holes"), "blobs:"),
    **dict.fromkeys(("rss", "grappa", "combine", "sense"), "kspace:"),
    "cs": "kspace: iterations=5",
    "keep": "as=first flip add value=@first",
    "use": "from=@volume gaussian",
    "repeat": "times=2",
    "bilateral": "range=0.2 sigma=0.6",
    "percentile": "q=30 size=3mm",
    "bandpass": "high=0.1Hz",
    "regress": "design=0,1,1,0,3",
    "slice_time": f"times={','.join(str(z * 3 % 14 / 7) for z in range(14))}",
    "rolling_ball": "levels: radius=3",
    "cast": "to=float64",
    "pow": "exponent=2",
    "expr": "code='x * a + b' a=@plane b=@volume",
    "scale": "by=3",
    "clip": "max=0.5",
    "threshold": "level=otsu",
    "reduce": "op=mean axes=y,time",
    "propagate": "seeds: mask=@blobs iterations=2",
    "regions": "blobs: intensity=@series",
    "watershed": "levels: markers=@seeds",
    "deconvolve": "psf=@window iterations=2",
    "nlm": "size=3",
    "tv": "iterations=3",
    "slice": "axis=y at=3",
    "stack": "with=@volume",
    "crop": "start=2 shape=5",
    "pad": "before=1",
    "permute": "order=time,z,x,y",
    "resize": "by=0.5",
    "register": "model=translation",
    "warp": "like=@grid",
    "nufft": "trajectory=@points",
    "irfft": "",
    "stencil": "code='at(1,0,0) + at(0,1,0) + at(0,0,1)'",
}
BEFORE = {"repeat": "flip", "irfft": "rfft"}
# These go by the numbers of axes, whatever their names.
BY_POSITION = {"reshape", "kernel"}
FORMATS = ("nii", "ome.tif", "h5", "nii.gz", "tif")


def test_every_step_has_a_case():
    steps = json.loads(subprocess.check_output([BIN / "ndcl", "ops", "--json"]))
    assert {step["name"] for step in steps} == set(CASES) | BY_POSITION


@pytest.mark.parametrize(("number", "step"), enumerate(CASES), ids=list(CASES))
def test_step(number, step):
    source, _, words = CASES[step].rpartition(":")
    text = f"{BEFORE.get(step, '')} {step} {words}"
    data = ARRAYS[source or "series"]
    operands = {name: one for name, one in ARRAYS.items() if f"@{name}" in text}
    expected = ndcl.run(data, text, **operands)
    rng = np.random.default_rng(number)

    def check(given):
        others = {name: shuffled(one, rng) for name, one in operands.items()}
        result = ndcl.run(given, text, **others)
        values, spacing = by_name(result)
        wanted, wanted_spacing = by_name(expected)
        assert values.shape == wanted.shape
        tolerance = 2e-3 if step in ("register", "align", "mppca", "sense", "cs") else 2e-5
        assert np.abs(values.astype(complex) - wanted).max() <= tolerance * np.abs(wanted).max()
        assert spacing == pytest.approx(wanted_spacing)

    check(shuffled(data, rng))
    path = "data.cfl" if source == "kspace" else f"data.{FORMATS[number % len(FORMATS)]}"
    ndcl.save(path, shuffled(data, rng))
    check(ndcl.load(path))
