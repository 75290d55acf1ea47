"""Arrays in slabs: large files from disk, a pinned array, and several ranks."""

import json
import os
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import milliseconds, output_of, print_table

VOLUME = (128, 128, 128)
FRAMES_IN_GIB = 128
RANKS = 8


def write_stack(path: Path, gibibytes: int) -> list[str]:
    """Returns the options that describe it."""
    random = np.random.default_rng(1)
    with path.open("wb") as file:
        for _ in range(gibibytes * FRAMES_IN_GIB):
            random.random(VOLUME, np.float32).tofile(file)
    shape = ",".join(map(str, (*VOLUME, gibibytes * FRAMES_IN_GIB)))
    return ["--shape", shape, "--dtype", "float32"]


def send_to_disk(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def large_files(ndcl: Path, folder: Path) -> Iterator[list[str]]:
    source, result, peak = folder / "in.raw", folder / "out.mat", folder / "peak"
    first = None
    for gibibytes, runs in ((2, 4), (20, 1)):
        if shutil.disk_usage(folder).free < 2.1 * (gibibytes << 30):
            print(f"{gibibytes} GiB is left out: the disk has no room", file=sys.stderr)
            continue
        words = [ndcl, "run", source, result, *write_stack(source, gibibytes), "--memory", "1G"]
        times = []
        for _ in range(runs):
            send_to_disk(source)
            start = time.perf_counter()
            output_of("time", "-f", "%M", "-o", peak, *words, "mean size=3 gaussian sigma=1")
            send_to_disk(result)
            times.append(time.perf_counter() - start)
            result.unlink()
        # The first run of all compiles the kernels.
        seconds = statistics.median(times[-3:])
        first = first or seconds / gibibytes
        each = f"{seconds / gibibytes:.2f} s ({seconds / gibibytes / first:.2f}x)"
        resident = f"{int(peak.read_text()) * 1024 / 1e9:.2f} GB"
        yield [f"{gibibytes} GiB", f"{seconds:.1f} s", each, resident]
    source.unlink()


def ranks(ndcl: Path, folder: Path) -> Iterator[list[str]]:
    source, result = folder / "in.raw", folder / "out.mat"
    words = [ndcl, "run", source, result, *write_stack(source, 4), "--device", "cpu"]
    one_thread = ["env", "POCL_MAX_PTHREAD_COUNT=1", "POCL_CPU_MAX_CU_COUNT=1"]

    def seconds(count: int, steps: str) -> float:
        result.unlink(missing_ok=True)
        start = time.perf_counter()
        output_of(*one_thread, "mpirun", "-n", count, *words, "--memory", "256M", steps)
        return time.perf_counter() - start

    # The second writes next to nothing, which shows what the one output file costs.
    for steps in ("median size=3,3,3,1", "median size=3,3,3,1 reduce op=max axes=0"):
        rounds = [(seconds(1, steps), seconds(RANKS, steps)) for _ in range(4)][1:]
        one, all_ranks = map(statistics.median, zip(*rounds, strict=True))
        yield [f"`{steps}`", f"{one:.2f} s", f"{all_ranks:.2f} s ({one / all_ranks:.1f}x)"]


def pinned(programs: Path) -> list[str]:
    times = json.loads(output_of(programs / "ndcl_slabs"))
    ours, both = times["slabs"], times["both_transfers"]
    return [milliseconds(ours), milliseconds(both), f"{ours / both:.2f}x"]


def report(programs: Path, folder: Path, is_gpu: bool) -> None:
    ndcl = programs / "ndcl"
    if is_gpu:
        head = ["In slabs", "Upload and download at once", "Ratio"]
        print_table("A pinned array of 4 GiB within 512 MiB", head, [pinned(programs)])
    else:
        head = ["File", "Time", "For each GiB", "Peak memory"]
        print_table("From disk to disk within 1 GiB", head, large_files(ndcl, folder))
    if len(os.sched_getaffinity(0)) < RANKS or not shutil.which("mpirun"):
        print(f"Ranks are left out: they need mpirun and {RANKS} cores", file=sys.stderr)
        return
    print_table("A median of 4 GiB", ["Steps", "1 rank", f"{RANKS} ranks"], ranks(ndcl, folder))
