"""Counts the trials until a search is within 5% of the best, for ndcl's tuner and for each
strategy of Kernel Tuner, on the times in Kernel Tuner's cache files."""

import argparse
import contextlib
import gzip
import json
import random
import statistics
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

import kernel_tuner
import numpy as np
from common import print_table
from constraint import FunctionConstraint
from kernel_tuner import interface, util
from kernel_tuner.runners.simulation import SimulationRunner

STRATEGIES = [
    "random_sample",
    "genetic_algorithm",
    "pso",
    "diff_evo",
    "simulated_annealing",
    "dual_annealing",
    "mls",
    "greedy_mls",
    "ordered_greedy_mls",
    "greedy_ils",
    "firefly_algorithm",
    "basinhopping",
    "hybrid_vndx",
    "adaptive_tabu_greywolf",
    "bayes_opt",
]


class Recording:
    def __init__(self, path: Path, folder: Path) -> None:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
            self.head = json.load(file)
        self.names = self.head["tune_params_keys"]
        self.times = {
            tuple(one[name] for name in self.names): one["time"] if is_time(one["time"]) else 0
            for one in self.head.pop("cache").values()
        }
        self.enough = 1.05 * min(filter(None, self.times.values()))
        self.cache = {
            ",".join(map(str, values)): dict(zip(self.names, values, strict=True))
            | ({"time": time} if time else {"__error__": util.RuntimeFailedConfig()})
            for values, time in self.times.items()
        }
        self.file = folder / "head.json"
        self.file.write_text(json.dumps(self.head | {"cache": {}}))
        self.space: Any = None

    def ours(self, program: Path, seeds: int, most: int) -> list[int]:
        text = "".join(" ".join(map(str, (*v, time))) + "\n" for v, time in self.times.items())
        output = subprocess.check_output([program, str(seeds), str(most)], input=text, text=True)
        return list(map(int, output.split()))

    def theirs(self, strategy: str, seed: int, most: int) -> int:
        tried: set[tuple[Any, ...]] = set()
        found, times = [most], self.times
        run, make_space = SimulationRunner.run, interface.Searchspace

        def counted(runner: Any, variants: Any, options: Any) -> Any:
            for values in map(tuple, variants):
                tried.update({values} & self.times.keys())
                if 0 < self.times.get(values, 0) <= self.enough:
                    found.append(len(tried))
                    raise SystemExit
            return run(runner, variants, options)

        # Reading the cache and listing the variants would take far longer than a search.
        def space(*arguments: Any, **keywords: Any) -> Any:
            self.space = self.space or make_space(*arguments, **keywords)
            return self.space

        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        with (
            mock.patch.object(SimulationRunner, "run", counted),
            mock.patch.object(interface, "Searchspace", space),
            mock.patch.object(util, "process_cache", self.give_cache),
            contextlib.suppress(SystemExit),
        ):
            kernel_tuner.tune_kernel(
                self.head["kernel_name"],
                f"kernel void {self.head['kernel_name']}() {{}}",
                1,
                [],
                {name: self.head["tune_params"][name] for name in self.names},
                restrictions=[FunctionConstraint(lambda *values: values in times)],
                cache=str(self.file),
                simulation_mode=True,
                strategy=strategy,
                strategy_options={"max_fevals": most},
                lang="OpenCL",
                quiet=True,
            )
        return min(found)

    def give_cache(self, _file: str, _kernel: Any, options: Any, _runner: Any) -> Any:
        options.cachefile, options.cache = None, self.cache
        return self.cache


def is_time(value: object) -> bool:
    return isinstance(value, float) and value < 1e19


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--program", type=Path, default=Path("build/bin/ndcl_search"))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument(
        "--most", type=int, default=400, help="trials, at which a search counts as over"
    )
    parser.add_argument("--strategies", nargs="+", default=STRATEGIES)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = []
    for path in options.files:
        with tempfile.TemporaryDirectory() as folder:
            recording = Recording(path, Path(folder))
            medians = {
                strategy: statistics.median(
                    recording.theirs(strategy, seed, options.most) for seed in range(options.seeds)
                )
                for strategy in options.strategies
            }
        best = min(medians, key=medians.__getitem__)
        ours = statistics.median(recording.ours(options.program, options.seeds, options.most))
        rows.append(
            [path.name, str(len(recording.times)), f"{ours:g}", f"{best}: {medians[best]:g}"]
        )
        print(rows[-1], medians, flush=True)
    print_table(
        "Trials until 5% of the best", ["Space", "Variants", "ndcl", "Kernel Tuner's best"], rows
    )


if __name__ == "__main__":
    main()
