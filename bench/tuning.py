"""Times the sandbox: from a save to its result, each tuned variant, and what mending gains."""

import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from common import milliseconds, output_of, print_table

EXAMPLES = Path(__file__).parents[1] / "examples"
COUNT = 1 << 20
VALUES = {"EACH": [1, 2, 4, 8], "local": [32, 64, 128]}
TILES = "--global src.0,src.1/4 --local 32,8"
MISTAKES = {
    "strided": "strided_mended",
    f"conflicting {TILES}": f"conflicting_mended {TILES}",
    "spilling": "spilling_mended",
    "scarce --global src.0": "strided_mended",
    "repeating": "repeating_mended --global src.0,src.1/32",
}


def scale_kernel() -> str:
    """Never the same twice, so that no cache has it."""
    return f"""kernel void scale(global const float* src, global float* dst, float gain) {{
  for (int k = 0; k < EACH; ++k) {{
    size_t i = get_global_id(0) * EACH + k; dst[i] = gain * src[i] + {random.random()}f;
  }}
}}"""


def save_to_result(ndcl: Path, file: Path) -> list[float]:
    """As a new command, and under --watch."""
    words = [str(ndcl), "kernel", str(file), f"src=random:{COUNT}", f"dst={file}.mat", "gain=2.5"]
    words.append("-DEACH=1")

    def after_save(wait: Any) -> float:
        start = time.perf_counter()
        file.write_text(scale_kernel())
        wait()
        return time.perf_counter() - start

    fresh = statistics.median(after_save(lambda: output_of(*words)) for _ in range(7))
    pipes: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*words, "--watch"], **pipes) as watching:

        def wait() -> None:
            next(line for line in watching.stderr or [] if line.startswith("watching"))

        wait()
        watched = statistics.median(after_save(wait) for _ in range(7))
        watching.terminate()
    return [fresh, watched]


def our_tuning(ndcl: Path, file: Path) -> float:
    file.write_text(scale_kernel())
    words = [f"--tune={name}={','.join(map(str, values))}" for name, values in VALUES.items()]
    words += [f"src=random:{COUNT}", "gain=2.5", "--global", "src.count/EACH", "--json"]
    start = time.perf_counter()
    variants = json.loads(output_of(ndcl, "kernel", file, *words))["variants"]
    if not all("seconds" in variant for variant in variants):
        sys.exit(f"a variant is rejected: {variants}")
    return (time.perf_counter() - start) / len(variants)


def kernel_tuners(device: str) -> float:
    import kernel_tuner
    import pyopencl

    place = next(
        {"platform": p, "device": d}
        for p, platform in enumerate(pyopencl.get_platforms())
        for d, one in enumerate(platform.get_devices())
        if one.name.strip() == device
    )
    source = scale_kernel()
    src = np.random.default_rng(1).random(COUNT, np.float32)
    answer = np.float32(2.5) * src + np.float32(source.split("+ ")[-1].split("f")[0])
    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        "scale",
        source,
        COUNT,
        [src, np.zeros_like(src), np.float32(2.5)],
        {"EACH": VALUES["EACH"], "block_size_x": VALUES["local"]},
        grid_div_x=["EACH", "block_size_x"],
        answer=[None, answer, None],
        lang="OpenCL",
        quiet=True,
        **place,
    )
    return (time.perf_counter() - start) / len(results)


def tutorial(ndcl: Path) -> list[float]:
    def seconds(file: str, *options: str) -> float:
        words = ["src=random:128,128,32,16", "--expect", "mean size=3 border=nearest", "--json"]
        result = json.loads(output_of(ndcl, "kernel", EXAMPLES / file, *words, *options))
        return float(result["seconds"])

    tuning = "--global src.0,div_up(src.1,ROWS),src.2 --tune ROWS=1,2,4,8 --tune local=32x4,128x1"
    return [seconds("mean_naive.cl"), seconds("mean_marching.cl", *tuning.split())]


def mistakes(ndcl: Path) -> list[list[str]]:
    def seconds(words: str) -> float:
        options = ["src=random:4096,4096", "--json", "--name", *words.split()]
        result = json.loads(output_of(ndcl, "kernel", EXAMPLES / "mistakes.cl", *options))
        return float(result["seconds"])

    rows = []
    for mistake, twin in MISTAKES.items():
        slow, fast = seconds(mistake), seconds(twin)
        beside = f"with the mistake: {milliseconds(slow)} ({slow / fast:.1f}x)"
        rows.append([f"`{mistake.split()[0]}`, mended", milliseconds(fast), beside])
    return rows


def report(ndcl: Path, scratch: Path, device: str) -> None:
    file = scratch / "scale.cl"
    fresh, watched = save_to_result(ndcl, file)
    naive, tuned = tutorial(ndcl)
    rows = [
        ["From a save to the result, as a new command", milliseconds(fresh), ""],
        ["The same under `--watch`", milliseconds(watched), ""],
        [
            "The tutorial's kernel, tuned",
            milliseconds(tuned),
            f"its first draft: {milliseconds(naive)} ({naive / tuned:.1f}x)",
        ],
    ]
    try:
        rounds = [(our_tuning(ndcl, file), kernel_tuners(device)) for _ in range(3)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        peer = f"Kernel Tuner: {milliseconds(theirs)} ({theirs / ours:.2f}x)"
    except ModuleNotFoundError as error:
        print(f"Kernel Tuner is left out: {error}", file=sys.stderr)
        ours, peer = our_tuning(ndcl, file), ""
    rows.append(["Each of 12 tuned variants", milliseconds(ours), peer])
    print_table("The sandbox", ["Work", "ndcl", "Beside"], rows + mistakes(ndcl))
