"""Writing over a file, beside other writers and through failures, loses nothing."""

import os
import shutil
import signal
import stat
import struct
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest
import scipy.io
from conftest import BIN, names_in
from support.mat_walk import arrays_in
from support.peers import random_values

OLD = random_values((4, 6, 2), "complex64")
NEW = random_values((6, 4, 2), "complex64", 2)
RENAMES = "?rename,?renameat,?renameat2"


@pytest.fixture(autouse=True)
def sources(in_scratch_folder):
    np.save("old.npy", OLD)
    np.save("new.npy", NEW)


def traced(calls, fault, *words):
    """Runs the command with a fault in some system calls, and gives its status and those calls."""
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    options = ["-e", f"trace={calls}", *(["-e", f"inject={calls}:{fault}"] if fault else [])]
    words = ["strace", "-qq", *options, BIN / "ndcl", *words]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    return done.returncode, done.stderr


@pytest.mark.parametrize("version", ["5", "7.3"])
@pytest.mark.parametrize("exists", [False, True])
def test_additions_at_once_all_survive(ndcl, version, exists):
    values = random_values((500, 1000), "float64")
    np.save("large.npy", values)
    Path("link.mat").symlink_to("all.mat")
    names = [f"v{k}" for k in range(5)]
    if exists:
        ndcl("convert", "large.npy", "all.mat:first", "--mat-version", version)
    # Once it exists, they also read from it, and one reaches it through a link.
    source = "all.mat:first" if exists else "large.npy"
    outputs = [f"{'link' if exists and name == 'v0' else 'all'}.mat:{name}" for name in names]
    commands = [
        subprocess.Popen([BIN / "ndcl", "convert", source, output, "--mat-version", version])
        for output in outputs
    ]
    assert [command.wait() for command in commands] == [0] * len(names)
    found = arrays_in("all.mat")
    assert sorted(found) == ["first"] * exists + names
    assert all(np.array_equal(array, values) for array in found.values())
    assert not list(Path().glob(".*"))


def test_a_killed_addition_blocks_no_later_one(ndcl):
    ndcl("convert", "old.npy", "all.mat:a")
    assert traced(RENAMES, "signal=KILL", "convert", "new.npy", "all.mat:b")[0] != 0
    ndcl("convert", "new.npy", "all.mat:c")
    assert sorted(arrays_in("all.mat")) == ["a", "c"]
    assert not list(Path().glob(".*.lock"))


def test_an_addition_works_on_a_file_system_without_locks(ndcl):
    ndcl("convert", "old.npy", "all.mat:a")
    assert traced("flock", "error=ENOLCK", "convert", "new.npy", "all.mat:b")[0] == 0
    assert sorted(arrays_in("all.mat")) == ["a", "b"]


@pytest.mark.parametrize("fault", ["error=EIO", "signal=KILL"])
def test_a_pair_is_never_mixed(ndcl, loaded, fault):
    for turn in range(1, 10):
        ndcl("convert", "old.npy", "a.cfl")
        status = traced(RENAMES, f"{fault}:when={turn}", "convert", "new.npy", "a.cfl")[0]
        if status == 0:
            break
        if fault == "error=EIO":
            assert not list(Path().glob(".*"))
        if fault == "error=EIO" or Path("a.hdr").exists():
            assert np.array_equal(loaded("a.cfl"), OLD)
        else:
            assert OLD.tobytes("F") in [path.read_bytes() for path in Path().iterdir()]
    assert turn > 2 and np.array_equal(loaded("a.cfl"), NEW)


def test_an_interrupt_waits_for_both_of_a_pair(ndcl, loaded):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    ndcl("convert", "old.npy", "a.cfl")
    slowed = ["strace", "-D", "-qq", "-e", RENAMES, "-e", f"inject={RENAMES}:delay_enter=100000"]
    words = [*slowed, BIN / "ndcl", "convert", "new.npy", "a.cfl"]
    with subprocess.Popen(words, stderr=subprocess.PIPE) as command:
        assert command.stderr and b"rename" in command.stderr.readline()
        command.send_signal(signal.SIGTERM)
    assert np.array_equal(loaded("a.cfl"), NEW)
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("name", ["pair.cfl", "pair.hdr"])
def test_the_header_of_another_format_is_kept(ndcl, name):
    nibabel.save(nibabel.Nifti1Pair(np.ones((4, 4, 4), "f4"), np.eye(4)), "pair.img")
    before = Path("pair.hdr").read_bytes()
    assert "not BART's" in ndcl("convert", "new.npy", name, status=1).stderr
    assert Path("pair.hdr").read_bytes() == before and not Path("pair.cfl").exists()


@pytest.mark.parametrize(
    "form", ["a.npy", "a.cfl", "a.mat", "a.mat --mat-version 7.3", "a.nii.gz", "a.tif"]
)
def test_a_replaced_file_keeps_its_access_and_is_on_the_disk_first(form):
    def access(path):
        found = path.stat()
        return found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode)

    words = ("convert", "new.npy", *form.split())
    assert "fsync(" not in traced("fsync", "", *words)[1]
    files = list(Path().glob("a.*"))
    for path in files:
        path.chmod(0o640)
        if os.geteuid() == 0:
            os.chown(path, 1234, 5678)
    before = access(files[0])

    calls = traced(f"fsync,{RENAMES}", "", *words)[1]
    assert calls[: calls.index("rename")].count("fsync(") == len(files)
    assert {access(path) for path in files} == {before}
    assert "space on the disk" in traced("fsync", "error=ENOSPC", *words)[1]
    traced("pwrite64,write", "signal=KILL", *words)
    assert {access(path) for path in Path().glob(".*.part")} == {before}


def test_a_replaced_file_keeps_its_access_list(ndcl):
    entries = [(1, 6, -1), (2, 6, 1234), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    listed = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    scipy.io.savemat("a.mat", {"x": 1})
    try:
        os.setxattr("a.mat", "system.posix_acl_access", listed)
    except OSError:
        pytest.skip("the file system has no access lists")
    ndcl("convert", "new.npy", "a.mat")
    assert os.getxattr("a.mat", "system.posix_acl_access") == listed
    assert names_in() == ["a.mat", "new.npy", "old.npy"]
