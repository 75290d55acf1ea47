"""Compiles for AMD's and Intel's GPUs the kernels that ndcl would launch there, and fails if one
spills registers or has an occupancy below 3, but for two known ones.
Nothing runs on those GPUs."""

import argparse
import hashlib
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from jobs import JOBS
from stand_in import GPUS

LEAST_OCCUPANCY = 3
# Registration between scans keeps 55 sums for each block. See docs/portability.md.
KNOWN_OCCUPANCIES = {
    ("gfx906", "tally_blocks"): 2,
    ("gfx906", "sum_blocks"): 1,
    ("gfx90a", "sum_blocks"): 2,
}
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ndcl-tests/gpus"
OPTIONS = "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
NDCL = Path(os.environ.get("NDCL_BIN", "build/bin"), "ndcl").resolve()
FIELDS = ("registers", "spilled_bytes", "private_bytes", "local_bytes", "wavefront")
HEADINGS = ("registers", "spilled", "private", "local", "group", "width", "occupancy")


@dataclass(frozen=True)
class Compiled:
    """A work item's registers, of 4 bytes; its bytes that are spilled, and those of
    private memory; a group's bytes of local memory; and the items in a wavefront."""

    registers: int
    spilled: int
    private: int
    local: int
    width: int


def output_of(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, words))}\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


@dataclass(frozen=True)
class Amd:
    """A lane's registers in one SIMD and their granule, the most wavefronts in a SIMD, and the
    local memory that four SIMDs share."""

    registers: int
    granule: int
    waves: int
    local: int
    version = ("clang-15", "--version")

    def occupancy(self, kernel, group, local):
        by_registers = self.registers // round_up(max(1, kernel.registers), self.granule)
        groups = self.local // round_up(max(1, local), 512)
        return min(self.waves, by_registers, groups * math.ceil(group / kernel.width) // 4)


@dataclass(frozen=True)
class Intel:
    """The threads of an execution unit. Sixteen units share 128 KiB of local memory. A thread
    always has 128 registers of 32 bytes, which a narrower kernel shares among fewer items."""

    threads: int
    version = ("ocloc", "query", "OCL_DRIVER_VERSION")

    def occupancy(self, kernel, group, local):
        groups = (128 << 10) // (1 << (max(1024, local) - 1).bit_length())
        return min(self.threads, groups * math.ceil(group / kernel.width) // 16)


TARGETS = {
    "gfx906": Amd(registers=256, granule=4, waves=10, local=64 << 10),
    "gfx90a": Amd(registers=512, granule=8, waves=8, local=64 << 10),
    "gfx1030": Amd(registers=1024, granule=16, waves=16, local=128 << 10),
    "tgllp": Intel(threads=7),
    "dg2": Intel(threads=8),
}


def round_up(number, multiple):
    return math.ceil(number / multiple) * multiple


def record_launches(target, names):
    """Each distinct launch as its source, kernel, group and local memory, with its first job."""
    launches = {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        stand_in = GPUS[target].environment(folder)
        jobs = Path(__file__).with_name("jobs.py")
        output_of(sys.executable, "-B", jobs, "--log", folder, *names, env=os.environ | stand_in)
        for name in names:
            log = folder / f"{list(JOBS).index(name)}.log"
            if (error := log.with_suffix(".txt")).exists():
                sys.exit(f"{target}, {name}: {error.read_text()}")
            for line in log.read_text().splitlines():
                source, kernel, group, local = line.split()
                (CACHE / source).write_bytes((folder / source).read_bytes())
                launches.setdefault((source, kernel, int(group), int(local)), name)
    return launches


def compile_once(target, version, source):
    key = hashlib.sha256(f"{version} {OPTIONS}".encode()).hexdigest()[:8]
    kept = (CACHE / source).with_suffix(f".{target}.{key}.json")
    if not kept.exists():
        library = next(Path("/usr/lib").glob("*/amdgcn/bitcode"))
        clang = {"NDCL_AMD_CLANG": f"clang-15 --rocm-device-lib-path={library}"}
        words = (NDCL, "kernel", CACHE / source, "--target", target, "--options", OPTIONS, "--json")
        kept.write_text(output_of(*words, env=os.environ | clang))
    return {
        one["kernel"]: Compiled(*(one[name] for name in FIELDS))
        for one in json.loads(kept.read_text())
    }


def check(target, names, lists_all):
    """Prints the target's table, and gives the number of kernels that fail."""
    names = [name for name in names if GPUS[target].has_double or not JOBS[name].asks_for_double]
    launches = record_launches(target, names)
    sources = list({source for source, *_ in launches})
    with tempfile.TemporaryDirectory() as folder:
        version = output_of(*TARGETS[target].version, cwd=folder)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        compiled = pool.map(lambda source: compile_once(target, version, source), sources)
        programs = dict(zip(sources, compiled, strict=True))

    print(f"{target:22}", *HEADINGS, "source           job")
    rows = []
    for (source, name, group, launched_local), job in launches.items():
        kernel = programs[source][name]
        local = kernel.local + launched_local
        occupancy = TARGETS[target].occupancy(kernel, group, local)
        least = KNOWN_OCCUPANCIES.get((target, name), LEAST_OCCUPANCY)
        fails = kernel.spilled > 0 or occupancy < least
        row = (kernel.registers, kernel.spilled, kernel.private, local, group, kernel.width)
        rows.append((fails, kernel.registers, occupancy))
        if fails or lists_all or occupancy < LEAST_OCCUPANCY:
            cells = (f"{n:{len(h)}}" for n, h in zip((*row, occupancy), HEADINGS, strict=True))
            print(f"{'!' if fails else ' '} {name:20}", *cells, source[:-3], job[:60])
    failures, registers, occupancies = zip(*rows, strict=True)
    print(
        f"{target}: {sum(failures)} of {len(rows)} kernels fail, in {len(sources)} programs of "
        f"{len(names)} jobs. At most {max(registers)} registers; an occupancy of "
        f"{min(occupancies)} or more.\n",
        flush=True,
    )
    return sum(failures)


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Sources are kept in {CACHE}.")
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; by default all")
    parser.add_argument("--jobs", metavar="REGEX", help="the jobs that match; . is more than usual")
    parser.add_argument("--failures", action="store_true", help="list only the kernels that fail")
    options = parser.parse_args()
    names = [
        name
        for name, job in JOBS.items()
        if (re.search(options.jobs, name) if options.jobs else job.is_tabulated)
    ]
    if not names or not set(options.targets) <= set(TARGETS):
        parser.error("there is no such target or job")
    CACHE.mkdir(parents=True, exist_ok=True)
    targets = options.targets or TARGETS
    sys.exit(sum(check(target, names, not options.failures) for target in targets) > 0)


if __name__ == "__main__":
    main()
