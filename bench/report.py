"""Times ndcl beside its peers on one device, checks that they agree, and prints Markdown.

NDCL_DEVICE chooses the device.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import array_code
import bindings
import files
import first_run
import fourier
import measuring
import motion
import non_uniform
import octave
import ordinary_calls
import recon
import scaling
import scipy.io
import scipy.ndimage
import steps
import tuning
import whole_programs
import windows
from cases import SLAB, Case, Shape, Table, tables
from common import (
    bench,
    beside,
    check_agreement,
    milliseconds,
    output_of,
    print_table,
    random_array,
    result_of,
)
from peers import PEERS, Function, Peer, cupy_round_trip, median_seconds

MIB = 1 << 20


class Report:
    def __init__(self, programs: Path, scratch: Path) -> None:
        self.programs = programs
        self.ndcl = programs / "ndcl"
        self.input, self.output = scratch / "in.mat", scratch / "out.mat"
        self.device: str = bench(self.ndcl, (1,), "float32", "abs")["device"]
        devices = json.loads(output_of(self.ndcl, "devices", "--json"))
        self.is_gpu = any(one["name"] == self.device and one["type"] != "cpu" for one in devices)

    def run(self, pipeline: str, *wrapper: object) -> None:
        output_of(*wrapper, self.ndcl, "run", self.input, self.output, *pipeline.split())

    def check_agreement(self, table: Table, case: Case, peer: Peer, function: Function) -> None:
        array = random_array((40, 36, 28, 24)[: len(table.shape)], table.dtype)
        ours = result_of(self.ndcl, self.input.parent, case.steps, array)
        theirs = peer.pull(function(peer.push(array)))
        check_agreement(case.steps, ours, theirs, case.margin, 1e-4)

    def filter_row(self, table: Table, case: Case, peers: Iterable[Peer], array: Any) -> list[str]:
        result = bench(self.ndcl, table.shape, table.dtype, case.steps)
        seconds = result["seconds"]
        row = [f"`{case.steps}`", milliseconds(seconds), f"{seconds / result['copy_seconds']:.2f}x"]
        for peer in peers:
            function = peer.function(case)
            if function is None:
                row.append("")
                continue
            self.check_agreement(table, case, peer, function)
            row.append(beside(peer.seconds(function, array), seconds))
        return row

    def filters(self) -> None:
        for table in tables(self.is_gpu):
            peers = {}
            for name in table.peers:
                try:
                    peers[name] = PEERS[name](self.device)
                except ModuleNotFoundError as error:
                    print(f"{name} is left out: {error}", file=sys.stderr)
            array = random_array(table.shape, table.dtype) if peers else None
            print_table(
                f"{'x'.join(map(str, table.shape))} {table.dtype}",
                ["Steps", "ndcl", "Of a copy", *peers],
                (self.filter_row(table, case, peers.values(), array) for case in table.cases),
            )

    def windows(self) -> None:
        windows.report(self.ndcl, self.input.parent, self.device, self.is_gpu)

    def steps(self) -> None:
        steps.report(self.ndcl, self.input.parent, self.is_gpu)

    def fourier(self) -> None:
        fourier.report(self.ndcl, self.input.parent, self.is_gpu)

    def command_row(self, shape: Shape) -> list[str]:
        def with_scipy() -> None:
            values = scipy.io.loadmat(self.input)["x"]
            scipy.io.savemat(self.output, {"x": scipy.ndimage.uniform_filter(values, 3)})

        scipy.io.savemat(self.input, {"x": random_array(shape, "float32").T})
        peak = self.output.with_name("peak")
        self.run("mean size=3")
        self.run("mean size=3", "time", "-f", "%M", "-o", peak)
        ours, theirs = median_seconds(lambda: self.run("mean size=3")), median_seconds(with_scipy)
        return [
            f"{self.input.stat().st_size / MIB:.0f} MiB",
            milliseconds(ours),
            f"{int(peak.read_text()) / 1024:.0f} MiB",
            beside(theirs, ours),
        ]

    def command(self) -> None:
        head = ["File", "ndcl", "Peak memory", "SciPy"]
        print_table("The whole command", head, map(self.command_row, [SLAB, (32, 32, 16, 16)]))

    def files(self) -> None:
        files.report(self.programs, self.input.parent)

    def transfers(self) -> None:
        times = json.loads(output_of(self.programs / "ndcl_transfers"))
        stack = times["stack"]
        pairs = {
            f"1 GiB {way}, {memory}": (times[memory][way], times[memory][f"raw_{way}"])
            for memory in ("pinned", "vector")
            for way in ("upload", "download")
        }
        slowest = max(stack["upload"], stack["compute"], stack["download"])
        pairs["Streamed stack, against its slowest stage"] = (stack["streamed"], slowest)
        pairs["The same, against both transfers"] = (stack["streamed"], stack["both_transfers"])
        pairs["Launch of a Plan"] = (times["launch"]["plan"], times["launch"]["raw"])
        for step, call in times["calls"].items():
            name = f"`{step}` on 256x256 from host to host"
            pairs[f"{name}, against a kept Plan"] = (call["run"], call["plan"])
            if self.is_gpu:
                pairs[f"{name}, against CuPy"] = (call["run"], cupy_round_trip(step))
        rows = ([name, *map(milliseconds, pair)] for name, pair in pairs.items())
        print_table("Transfers and launches", ["Work", "ndcl", "Yardstick"], rows)

    def arrays(self) -> None:
        array_code.report(self.programs, self.is_gpu)

    def whole_programs(self) -> None:
        whole_programs.report(self.programs, self.is_gpu)

    def bindings(self) -> None:
        bindings.report(self.programs.parent, self.is_gpu)

    def calls(self) -> None:
        if not self.is_gpu:
            ordinary_calls.report(self.programs.parent)

    def octave(self) -> None:
        octave.report(self.programs.parent)

    def first_run(self) -> None:
        first_run.report(self.ndcl)

    def sandbox(self) -> None:
        tuning.report(self.ndcl, self.input.parent, self.device)

    def motion(self) -> None:
        motion.report(self.programs / "ndcl", self.input.parent, self.is_gpu)

    def measuring(self) -> None:
        measuring.report(self.ndcl, self.input.parent, self.is_gpu)

    def nufft(self) -> None:
        non_uniform.report(self.programs, self.input.parent, self.is_gpu)

    def recon(self) -> None:
        recon.report(self.programs, self.input.parent, self.is_gpu)

    def scaling(self) -> None:
        scaling.report(self.programs, self.input.parent, self.is_gpu)


def main() -> None:
    sections = [
        "filters",
        "windows",
        "steps",
        "fourier",
        "command",
        "files",
        "transfers",
        "arrays",
        "whole_programs",
        "bindings",
        "calls",
        "octave",
        "first_run",
        "sandbox",
        "motion",
        "measuring",
        "nufft",
        "recon",
        "scaling",
    ]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder of ndcl's programs")
    parser.add_argument("--only", choices=sections, help="time just this section")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report = Report(arguments.bin, Path(scratch))
        print(f"## {report.device}")
        for section in [arguments.only] if arguments.only else sections:
            getattr(report, section)()


if __name__ == "__main__":
    main()
