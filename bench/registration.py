"""A seeded trial of `register reference=OTHER` with no options, beside SimpleITK.

Each SUBJECT is a NIfTI file of a real volume, or several with commas between them that lie on each
other in the world. A pair has one as its reference. The other is scanned anew, in another position
and with the faults of real scans. Where both are the same file, most get another contrast.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
import scipy.ndimage
from common import print_table
from scipy.spatial.transform import Rotation

MOST_DEGREES, MOST_MM = 30, 40
LPS = np.diag([-1, -1, 1, 1])


@dataclass
class Scan:
    values: Any
    affine: Any

    def save(self, path: Path) -> None:
        nibabel.save(nibabel.Nifti1Image(self.values.astype("f4"), self.affine), path)

    def tissue(self) -> Any:
        """Some of its places in the world, as columns."""
        places = np.argwhere(self.values > 0.2)[::17]
        return self.affine @ np.c_[places, np.ones(len(places))].T


@dataclass
class Pair:
    reference: Scan
    moved: Scan
    # From the moved scan's world to the reference's.
    truth: Any
    kind: str


@cache
def source(path: str) -> Scan:
    """With voxels of at least 1.5 mm, and values from 0 to about 1."""
    image: Any = nibabel.funcs.as_closest_canonical(nibabel.load(path))
    values = image.get_fdata(dtype="f4").reshape(*image.shape[:3], -1)[..., 0]
    steps = np.ceil(1.5 / np.array(image.header.get_zooms()[:3])).astype(int)
    values = scipy.ndimage.gaussian_filter(values, 0.5 * (steps - 1)) - values.min()
    values = values[:: steps[0], :: steps[1], :: steps[2]]
    scale = np.percentile(values[values > values.mean()], 98)
    return Scan(values / scale, image.affine @ np.diag([*steps, 1]))


def some_direction(random: Any) -> Any:
    direction = random.normal(size=3)
    return direction / np.linalg.norm(direction)


def scanned_anew(scan: Scan, random: Any, is_slab: bool) -> tuple[Scan, Any]:
    """The subject has moved, and the field of view has followed only half of the way."""
    spacing = np.linalg.norm(scan.affine[:3, :3], axis=0)
    extent, centre = spacing * scan.values.shape, scan.tissue()[:3].mean(1)
    voxel = np.maximum(spacing, random.uniform(2, 3) * np.array([1, 1, random.uniform(1, 1.6)]))
    shift = some_direction(random) * random.uniform(0, MOST_MM)
    degrees = some_direction(random) * random.uniform(0, MOST_DEGREES)
    movement = np.eye(4)
    movement[:3, :3] = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    movement[:3, 3] = centre + shift - movement[:3, :3] @ centre
    if is_slab:
        extent[2] = min(extent[2], random.uniform(35, 70))
    shape = np.round(extent / voxel).astype(int)
    affine = np.diag([*voxel, 1])
    affine[:3, 3] = centre + shift / 2 - voxel * (shape - 1) / 2
    truth = np.linalg.inv(movement)
    into = np.linalg.inv(scan.affine) @ truth @ affine
    values = scipy.ndimage.affine_transform(scan.values, into, 0, tuple(shape), order=1)
    return Scan(values, affine), truth


def draw_pair(subject: list[str], random: Any) -> Pair:
    first, second = random.permutation(subject)[[0, -1]]
    odds = {"slab": 0.35, "shading": 0.6, "outliers": 0.2, "NaN": 0.15, "far": 0.15}
    odds |= {"contrast": 0.7 * (first == second), "reversed": 0.25}
    faults = [name for name, chance in odds.items() if random.random() < chance]
    moved, truth = scanned_anew(source(second), random, "slab" in faults)
    values, shape = moved.values, moved.values.shape
    inside = scipy.ndimage.uniform_filter(values, 5) > 0.1
    if "contrast" in faults:
        levels = random.permutation([0.3, 0.5, 0.75, 1])
        values = np.interp(values, [0.04, 0.25, 0.5, 0.75, 1], [0, *levels])
    if "shading" in faults:
        places = np.stack(np.meshgrid(*(np.linspace(-1, 1, n) for n in shape), indexing="ij"), -1)
        values = values * np.exp(0.5 * places @ some_direction(random) + 0.2 * (places**2).sum(-1))
    values = abs(values + random.normal(0, random.uniform(0.01, 0.04), shape))
    if "outliers" in faults:
        values[random.random(shape) < 1e-3] = 100
    if "NaN" in faults:
        values[~inside] = np.nan
    if "far" in faults:
        away = np.eye(4)
        away[:3, 3] = 400 * some_direction(random)
        moved.affine, truth = away @ moved.affine, truth @ np.linalg.inv(away)
    scans = [source(first), Scan(values, moved.affine)]
    kind = " ".join([Path(first).name, Path(second).name, *faults])
    if "reversed" in faults:
        return Pair(scans[1], scans[0], np.linalg.inv(truth), kind)
    return Pair(scans[0], scans[1], truth, kind)


def by_ndcl(ndcl: Path, folder: Path, pair: Pair) -> Any:
    """From the reference's world to the moved scan's, or None for a refusal."""
    words = ["run", "--force", "moved.nii", "out.nii", "--save", "transforms=found.npy"]
    words += ["register", "reference=reference.nii"]
    if subprocess.run([ndcl, *words], cwd=folder, check=False, capture_output=True).returncode:
        return None
    found = np.load(folder / "found.npy").reshape(4, 4)
    return pair.moved.affine @ found @ np.linalg.inv(pair.reference.affine)


def by_simpleitk(folder: Path) -> Any:
    """Mattes' mutual information on three levels, from centres that coincide."""
    itk = import_module("SimpleITK")
    reference, moved = (itk.ReadImage(folder / f"{name}.nii") for name in ("reference", "moved"))
    start = itk.CenteredTransformInitializer(
        reference, moved, itk.Euler3DTransform(), itk.CenteredTransformInitializerFilter.GEOMETRY
    )
    method = itk.ImageRegistrationMethod()
    method.SetMetricAsMattesMutualInformation(50)
    method.SetMetricSamplingStrategy(method.RANDOM)
    method.SetMetricSamplingPercentagePerLevel([0.5, 0.2, 0.05], 1)
    method.SetInterpolator(itk.sitkLinear)
    method.SetOptimizerAsRegularStepGradientDescent(2, 0.01, 200, gradientMagnitudeTolerance=1e-8)
    method.SetOptimizerScalesFromPhysicalShift()
    method.SetShrinkFactorsPerLevel([4, 2, 1])
    method.SetSmoothingSigmasPerLevel([4, 2, 0])
    method.SetInitialTransform(start)
    try:
        found = method.Execute(reference, moved)
    except RuntimeError:
        return None
    itk.WriteImage(itk.Resample(moved, reference, found, itk.sitkBSpline), folder / "out.nii")
    origin, *ends = (np.array(found.TransformPoint(one.tolist())) for one in np.eye(4, 3, -1))
    return LPS @ np.r_[np.c_[np.transpose(ends - origin), origin], [[0, 0, 0, 1]]] @ LPS


def attempt(tool: Callable[[], Any], pair: Pair) -> tuple[float, float, float]:
    """The root mean square error in mm over the smaller scan, or NaN; the time; the CPU time."""
    start, before = time.perf_counter(), sum(os.times()[:4])
    found = tool()
    seconds = time.perf_counter() - start, sum(os.times()[:4]) - before
    if found is None:
        return np.nan, *seconds
    places = min(pair.reference.tissue(), pair.truth @ pair.moved.tissue(), key=np.size)
    apart = pair.truth @ found @ places - places
    return float(np.sqrt((apart**2).sum(0).mean())), *seconds


def summary(name: str, attempts: list[tuple[float, float, float]]) -> list[str]:
    errors, seconds, cpu = np.transpose(attempts)
    counts = [len(errors), (errors <= 1).sum(), np.isnan(errors).sum(), (errors > 3).sum()]
    figures = [f"{np.nanmedian(errors):.2f} mm", f"{seconds.mean():.2f} s", f"{cpu.mean():.2f} s"]
    return [name, *map(str, counts), *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ndcl", type=Path)
    parser.add_argument("subjects", nargs="+", metavar="SUBJECT")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--peer-pairs", type=int, default=200, help="those that SimpleITK gets")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(options.pairs):
            subject = options.subjects[number % len(options.subjects)].split(",")
            pair = draw_pair(subject, np.random.default_rng([options.seed, number]))
            pair.reference.save(folder / "reference.nii")
            pair.moved.save(folder / "moved.nii")
            ours.append(attempt(partial(by_ndcl, options.ndcl.resolve(), folder, pair), pair))
            if number < options.peer_pairs:
                theirs.append(attempt(partial(by_simpleitk, folder), pair))
            if not ours[-1][0] <= 1:
                print(f"pair {number}, {pair.kind}: {ours[-1][0]:.1f} mm", flush=True)
    rows = [summary("ndcl", ours)]
    if theirs:
        rows += [summary("ndcl, those pairs", ours[: len(theirs)]), summary("SimpleITK", theirs)]
    head = ["Pairs", "Within 1 mm", "Refused", "Beyond 3 mm", "Median error", "Time", "CPU time"]
    print_table("Registration between scans", ["Tool", *head], rows)


if __name__ == "__main__":
    main()
