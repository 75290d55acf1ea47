"""warp beside SciPy or CuPy, and register on known motion."""

import os
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import scipy.ndimage
from common import bench, beside, milliseconds, output_of, print_table, random_array
from peers import CuPy, Peer
from scipy.spatial.transform import Rotation


def in_indices(motion: Any, shape: tuple[int, ...], spacing: Any) -> Any:
    """The matrix for three shifts in mm and three turns in degrees."""
    centred, movement = np.diag([*spacing, 1.0]), np.eye(4)
    centred[:3, 3] = -np.array(spacing) * (np.array(shape) - 1) / 2
    movement[:3, :3] = Rotation.from_euler("xyz", motion[3:], degrees=True).as_matrix()
    movement[:3, 3] = motion[:3]
    return np.linalg.inv(centred) @ movement @ centred


def warp_row(ndcl: Path, method: str, order: int, is_gpu: bool) -> list[str]:
    shape = (512, 512, 256 if is_gpu else 32)
    matrix = in_indices([1.5, 2.5, 0.5, 1, 2, 10], shape, (1, 1, 1))
    steps = f"warp method={method} border=mirror transforms={','.join(map(str, matrix.ravel()))}"
    seconds = bench(ndcl, shape, "float32", steps)["seconds"]
    peer = CuPy("") if is_gpu else Peer()
    ndimage = import_module("cupyx.scipy.ndimage" if is_gpu else "scipy.ndimage")
    turned = peer.push(matrix[[2, 1, 0, 3]][:, [2, 1, 0, 3]])
    theirs = peer.seconds(
        lambda x: ndimage.affine_transform(x, turned, order=order, mode="mirror"),
        random_array(shape, "float32"),
    )
    title = f"`warp method={method}`, {'x'.join(map(str, shape))}"
    return [title, milliseconds(seconds), beside(theirs, seconds)]


def rigid_row(ndcl: Path, folder: Path, data: Path) -> list[str]:
    nibabel = import_module("nibabel")
    image = nibabel.load(data / "brain/studyforrest/bold.nii.gz")
    volume, spacing = image.get_fdata()[..., 0], image.header.get_zooms()[:3]
    random = np.random.default_rng(3)
    motions = [np.zeros(6), *random.uniform(-3, 3, (19, 6))]
    true = np.array([in_indices(one, volume.shape, spacing) for one in motions])
    frames = np.stack(
        [
            scipy.ndimage.affine_transform(volume, one, order=5, mode="nearest")
            for one in np.linalg.inv(true)
        ],
        -1,
    )
    frames += random.normal(size=frames.shape) * 0.01 * np.percentile(volume, 98)
    nibabel.save(nibabel.Nifti1Image(frames.astype("f4"), image.affine), folder / "moved.nii")
    files = [folder / "moved.nii", folder / "steady.nii", "--save", f"transforms={folder}/t.npy"]
    times = []
    for _ in range(4):
        start = time.perf_counter()
        output_of(ndcl, "run", *files, "register")
        times.append(time.perf_counter() - start)
    places = np.argwhere(volume > volume.mean())
    wrong = np.moveaxis(np.load(folder / "t.npy"), 2, 0) - true
    apart = (wrong[1:, :3] @ np.c_[places, np.ones(len(places))].T).transpose(0, 2, 1) * spacing
    left = np.sqrt((apart**2).sum(2).mean())
    return [f"`register`, which leaves {left:.4f} mm", milliseconds(np.median(times[1:])), ""]


def rows(ndcl: Path, folder: Path, is_gpu: bool) -> Iterator[list[str]]:
    yield warp_row(ndcl, "linear", 1, is_gpu)
    yield warp_row(ndcl, "cubic", 3, is_gpu)
    if "NDCL_TEST_DATA" in os.environ:
        yield rigid_row(ndcl, folder, Path(os.environ["NDCL_TEST_DATA"]))


def report(ndcl: Path, folder: Path, is_gpu: bool) -> None:
    print_table(
        "Motion", ["Work", "ndcl", "CuPy" if is_gpu else "SciPy"], rows(ndcl, folder, is_gpu)
    )
