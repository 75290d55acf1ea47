"""Whole programs on ndcl and on its peers. Each pair has a process, and they take turns."""

import functools
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from array_programs import PROGRAMS, inputs_of
from common import beside, check_agreement, milliseconds, print_table
from peers import median_seconds

OURS = ("ndcl.compile", "ndcl")


def prepared(library: str, name: str, size: int) -> tuple[Callable[[], Any], Callable[[Any], Any]]:
    """Runs the program to its end on arrays that are on the device; and fetches a result."""
    module = import_module({"JAX": "jax"}.get(library, library.lower().split(".")[0]))
    namespace = {"ndcl": "ndcl.numpy", "jax": "jax.numpy", "torch": "array_api_compat.torch"}
    xp = import_module(namespace.get(module.__name__, module.__name__))
    where = {"device": "cuda"} if library == "torch.compile" else {}
    arrays = [xp.asarray(values, **where) for values in inputs_of(name, size)]
    program: Callable[..., Any] = functools.partial(PROGRAMS[name], xp)
    if library == "JAX" or library.endswith(".compile"):
        program = module.jit(program) if library == "JAX" else module.compile(program)
    waits: dict[str, Callable[[Any], object]] = {
        "ndcl": lambda result: module.wait(result),
        "jax": lambda result: result.block_until_ready(),
        "torch": lambda _: module.cuda.synchronize(),
        "cupy": lambda _: module.cuda.Device().synchronize(),
    }
    wait = waits.get(module.__name__, id)

    def run() -> Any:
        result = program(*arrays)
        wait(result)
        return result

    fetches = {"torch": lambda result: result.cpu().numpy(), "cupy": lambda result: result.get()}
    return run, fetches.get(module.__name__, np.asarray)


def serve(library: str, name: str, size: int) -> None:
    """Prints the size of the result once it has compiled, and its time once it is told to."""
    run, fetch = prepared(library, name, size)
    run()
    print(np.abs(fetch(run())).mean(dtype=np.float64), flush=True)
    sys.stdin.readline()
    print(median_seconds(run, 1), flush=True)


def times(libraries: tuple[str, ...], names: list[str], size: int) -> Iterator[list[float | None]]:
    """For each program, with nothing for a peer that fails or gives another result."""
    environment = os.environ | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    workers = [
        [
            subprocess.Popen(
                [sys.executable, __file__, library, name, str(size)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if library in OURS else subprocess.DEVNULL,
                text=True,
                env=environment,
            )
            for library in libraries
        ]
        for name in names
    ]
    sizes = [
        [float(one.stdout and one.stdout.readline() or "nan") for one in row] for row in workers
    ]
    for row, own in zip(workers, sizes, strict=True):
        answers = [one.communicate("\n")[0] for one in row]
        agrees = np.isclose(own, own[0], rtol=1e-2)
        yield [float(one) if holds else None for one, holds in zip(answers, agrees, strict=True)]


def rows(peers: tuple[str, ...], size: int) -> Iterator[list[str]]:
    gains: list[tuple[float, float]] = []
    # A program's processes compile side by side, and with cores to spare so do several programs'.
    names, step = list(PROGRAMS), max(1, (os.cpu_count() or 1) // 4)
    for first in range(0, len(names), step):
        some = names[first : first + step]
        for name, (compiled, plain, *theirs) in zip(
            some, times(OURS + peers, some, size), strict=True
        ):
            if compiled is None or plain is None or theirs[0] is None:
                sys.exit(f"{name}: ndcl and {peers[0]} disagree")
            gains.append((min(filter(None, theirs)) / compiled, theirs[0] / plain))
            cells = [beside(one, compiled) if one else "fails" for one in theirs]
            yield [f"`{name}`", milliseconds(compiled), milliseconds(plain), *cells]
    best, first_peer = map(statistics.geometric_mean, zip(*gains, strict=True))
    means = [f"{best:.1f}x the best peer", f"{first_peer:.1f}x {peers[0]}"]
    yield ["Geometric mean", *means, *[""] * len(peers)]


def step_rows(is_gpu: bool) -> Iterator[list[str]]:
    """Steps that loop, from Python."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    ndcl, jax = import_module("ndcl"), import_module("jax")
    rng, n = np.random.default_rng(0), 8 if is_gpu else 3
    image = rng.random((512 * n, 512 * n), np.float32)

    def heat(u: Any) -> Any:
        for _ in range(20):
            around = jax.numpy.pad(u, 1, mode="edge")
            sides = around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:]
            u = u + 0.2 * (sides - 4 * u)
        return u

    code = "x + 0.2 * (at(-1,0) + at(1,0) + at(0,-1) + at(0,1) - 4 * x)"
    steps = ndcl.Pipeline(f"stencil size=3 border=nearest code='{code}' repeat times=20")
    own, jitted, other = ndcl.asarray(image), jax.jit(heat), jax.numpy.asarray(image)
    check_agreement("stencil", np.asarray(steps(own)), np.asarray(jitted(other)), 0, 1e-5)
    ours = median_seconds(lambda: ndcl.wait(steps(own)))
    theirs = median_seconds(lambda: jitted(other).block_until_ready())
    yield ["`stencil repeat times=20`", milliseconds(ours), f"JAX: {beside(theirs, ours)}"]

    volume = ndcl.asarray(rng.random((25 * n, 55 * n, 65 * n), np.float32))
    ndcl.wait(ndcl.tv(volume, noise=0.1, iterations=12))
    ours = median_seconds(lambda: ndcl.wait(ndcl.tv(volume, noise=0.1, iterations=12)))
    yield ["`tv noise=0.1 iterations=12`", milliseconds(ours), ""]


def report(programs: Path, is_gpu: bool) -> None:
    os.environ["PYTHONPATH"] = str(programs.parent / "python")
    peers = ("CuPy", "JAX", "torch.compile") if is_gpu else ("NumPy", "JAX")
    head = ["Program", "ndcl, compiled", "ndcl, plain", *peers]
    print_table("Whole programs", head, rows(peers, 8 if is_gpu else 3))
    sys.path.insert(0, os.environ["PYTHONPATH"])
    print_table("Steps that loop", ["Steps", "ndcl", "Peer"], step_rows(is_gpu))


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2], int(sys.argv[3]))
