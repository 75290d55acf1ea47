"""Other libraries, each timed with its data already on its device."""

import statistics
import time
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np
from cases import Case

Function = Callable[[Any], Any]


def median_seconds(work: Callable[[], object], enough_seconds: float = 3) -> float:
    """The first run is a warm-up, unless it takes so long that it is the only one."""
    times: list[float] = []
    while len(times) < 12 and sum(times) < enough_seconds:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


class Peer:
    # Calls between two waits. Several in a row hide the host's time to start them.
    calls = 1

    def function(self, case: Case) -> Function | None:
        raise NotImplementedError

    def push(self, array: Any) -> Any:
        return array

    def pull(self, array: Any) -> Any:
        return np.asarray(array)

    def wait(self) -> None:
        """Returns when the device is idle."""

    def seconds(self, function: Function, array: Any) -> float:
        on_device = self.push(array)

        def work() -> None:
            for _ in range(self.calls):
                function(on_device)
            self.wait()

        # Compiling takes as long as many runs.
        work()
        return median_seconds(work, 1) / self.calls


class SciPy(Peer):
    def __init__(self, device: str) -> None:
        fft = import_module("scipy.fft")
        self.np: Any = SimpleNamespace(fft=SimpleNamespace(fft2=lambda x: fft.fft2(x, workers=-1)))
        self.ndimage = import_module("scipy.ndimage")

    def function(self, case: Case) -> Function | None:
        call = case.like_scipy
        return None if call is None else lambda x: call(self.np, self.ndimage, x)

    def seconds(self, function: Function, array: Any) -> float:
        return median_seconds(lambda: function(array))


class CuPy(Peer):
    calls = 8

    def __init__(self, device: str) -> None:
        self.cupy = import_module("cupy")
        self.ndimage = import_module("cupyx.scipy.ndimage")

    def function(self, case: Case) -> Function | None:
        call = case.like_scipy
        return None if call is None else lambda x: call(self.cupy, self.ndimage, x)

    def push(self, array: Any) -> Any:
        return self.cupy.asarray(array)

    def pull(self, array: Any) -> Any:
        return array.get()

    def wait(self) -> None:
        self.cupy.cuda.Device().synchronize()


class Torch(Peer):
    calls = 8

    def __init__(self, device: str) -> None:
        self.torch = import_module("torch")

    def function(self, case: Case) -> Function | None:
        def mean_of_three(x: Any) -> Any:
            total = self.torch.nn.functional.pad(x, (1, 1) * x.ndim)
            for axis, n in enumerate(x.shape):
                total = sum(total.narrow(axis, start, n) for start in range(3))
            return total / 3**x.ndim

        compiled: Function = self.torch.compile(mean_of_three, dynamic=False)
        return compiled if case.has_torch else None

    def push(self, array: Any) -> Any:
        return self.torch.from_numpy(array).cuda()

    def pull(self, array: Any) -> Any:
        return array.cpu().numpy()

    def wait(self) -> None:
        self.torch.cuda.synchronize()


class Clesperanto(Peer):
    def __init__(self, device: str) -> None:
        self.cle = import_module("pyclesperanto")
        self.cle.select_device(device)
        self.cle.wait_for_kernel_to_finish(True)

    def function(self, case: Case) -> Function | None:
        if case.like_clesperanto is None:
            return None
        name, extent = case.like_clesperanto
        return lambda x: getattr(self.cle, name)(x, None, extent, extent, extent)

    def push(self, array: Any) -> Any:
        return self.cle.push(array)


PEERS: dict[str, Callable[[str], Peer]] = {
    "SciPy": SciPy,
    "CuPy": CuPy,
    "torch.compile": Torch,
    "pyclesperanto": Clesperanto,
}


def cupy_round_trip(step: str) -> float:
    """The seconds that `mean` or `fft` takes on 256x256, from a NumPy array to another."""
    cupy, ndimage = import_module("cupy"), import_module("cupyx.scipy.ndimage")
    work = {"mean": lambda x: ndimage.uniform_filter(x, 3), "fft": cupy.fft.fft2}[step]
    values = np.ones((256, 256), np.float32)
    calls = 100
    return median_seconds(lambda: [work(cupy.asarray(values)).get() for _ in range(calls)]) / calls
