"""What holds for every format: odd paths, cut files, false headers and failed writes."""

import gzip
import os
import resource
import signal
import struct
import subprocess
import time
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from conftest import BIN
from support.peers import random_values

FORMS = [
    "a.mat",
    "a.mat --compress",
    "a.mat --mat-version 7.3",
    "a.nii",
    "a.nii.gz",
    "a.npy",
    "a.cfl",
    "a.png",
    "a.tif",
    "a.tif --compress",
    "a.ome.tif",
    "a.h5",
    "a.h5 --compress",
    "a.mrc",
]
SIDE = 30_000


@pytest.fixture(autouse=True)
def source(in_scratch_folder):
    np.save("source.npy", random_values((90, 70), "uint16"))


def limited(kind, most):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (most, most))}


def assert_refused_within_1_gb(ndcl, path):
    words = ("convert", path, "out.npy")
    # AddressSanitizer reserves terabytes of addresses.
    limit = {} if "ASAN_OPTIONS" in os.environ else limited(resource.RLIMIT_AS, 10**9)
    message = ndcl(*words, status=1, **limit).stderr
    assert message.startswith(f"ndcl: cannot read '{path}'") and message.count("\n") == 1
    assert "memory" not in message and not Path("out.npy").exists()


@pytest.mark.parametrize("form", FORMS)
def test_paths_are_just_text(ndcl, form):
    name, *options = form.split()
    path = Path("12:30 'é' $HOME") / f'ü:"ß" %s {{0}} {name.upper()}'
    path.parent.mkdir()
    ndcl("convert", "source.npy", path, *options)
    ndcl("compare", f"{path}:data" if name == "a.mat" else path, "source.npy")


@pytest.mark.parametrize("form", FORMS)
def test_a_file_cut_anywhere_is_refused(ndcl, form):
    ndcl("convert", "source.npy", *form.split())
    path = Path(form.split()[0])
    whole = path.read_bytes()
    for length in [0, 3, 9, 100, 130, 150, 600, len(whole) // 2, len(whole) - 5]:
        path.write_bytes(whole[:length])
        assert_refused_within_1_gb(ndcl, path)


def with_false_sides(whole, code):
    for side in (90, 70):
        assert struct.pack(code, side) in whole
        whole = whole.replace(struct.pack(code, side), struct.pack(code, SIDE), 1)
    return whole


@pytest.mark.parametrize(
    "form", [form for form in FORMS if "7.3" not in form and form != "a.h5 --compress"]
)
def test_a_header_that_promises_too_much_is_refused(ndcl, form):
    ndcl("convert", "source.npy", *form.split())
    path = Path(form.split()[0])
    whole = path.read_bytes()
    if form == "a.mat --compress":
        packed = zlib.compress(with_false_sides(zlib.decompress(whole[136:]), "<i"))
        whole = whole[:132] + struct.pack("<i", len(packed)) + packed
    elif path.suffix == ".gz":
        whole = gzip.compress(with_false_sides(gzip.decompress(whole), "<h"))
    elif path.suffix == ".npy":
        whole = whole.replace(b"(90, 70), }      ", b"(30000, 30000), }")
    elif path.suffix == ".cfl":
        Path("a.hdr").write_text(f"# Dimensions\n{SIDE} {SIDE}\n")
    elif path.suffix == ".png":
        whole = with_false_sides(whole, ">i")
        whole = whole[:29] + struct.pack(">I", zlib.crc32(whole[12:29])) + whole[33:]
    else:
        whole = with_false_sides(whole, "<h" if path.suffix == ".nii" else "<i")
    path.write_bytes(whole)
    assert_refused_within_1_gb(ndcl, path)


def test_a_false_shape_inside_a_struct_or_in_hdf5_is_refused(ndcl):
    scipy.io.savemat("a.mat", {"s": {"x": np.load("source.npy")}})
    Path("a.mat").write_bytes(with_false_sides(Path("a.mat").read_bytes(), "<i"))
    assert_refused_within_1_gb(ndcl, "a.mat")
    ndcl("convert", "source.npy", "b.mat", "--mat-version", "7.3")
    with h5py.File("b.mat", "r+") as file:
        del file["data"]
        file.create_dataset("x", (SIDE, SIDE), "f8", chunks=True).attrs["MATLAB_class"] = "double"
    assert_refused_within_1_gb(ndcl, "b.mat")


@pytest.mark.parametrize("form", [*FORMS, "a.raw"])
def test_a_full_disk_leaves_the_old_output(ndcl, form):
    words = ("convert", "source.npy", *form.split())
    ndcl(*words)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    most = len(before[Path(form.split()[0])]) - 10
    message = ndcl(*words, status=1, **limited(resource.RLIMIT_FSIZE, most)).stderr
    assert "space on the disk" in message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_write_leaves_the_old_output(ending):
    np.save("large.npy", random_values(60_000_000, "float32"))
    Path("a.nii.gz").write_text("earlier result")
    command = subprocess.Popen(
        [BIN / "ndcl", "convert", "large.npy", "a.nii.gz"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )

    def is_writing():
        try:
            return any(part.stat().st_size > 0 for part in Path().glob(".ndcl-*.part"))
        except FileNotFoundError:
            return False

    while not is_writing():
        assert command.poll() is None
        time.sleep(0.005)
    command.send_signal(ending)
    assert command.wait() == -ending
    assert Path("a.nii.gz").read_text() == "earlier result"
    assert is_writing() == (ending == signal.SIGKILL)
