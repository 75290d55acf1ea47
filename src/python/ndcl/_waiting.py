"""Lets Ctrl-C end a call at once, although a running kernel or compiler cannot be stopped."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import TypeVar

T = TypeVar("T")
# The library calls it between passes and iterations, and stops if it raises.
Check = Callable[[], None]

# For fewer elements, a thread would cost about as much as the work.
LEAST_ELEMENTS = 1 << 21
# Nor is it needed for work that has been over before anybody could interrupt it.
_QUICK_SECONDS = 0.05
_MOST_QUICK_KINDS = 256
_quick_kinds: set[Hashable] = set()


def handle_signals() -> None:
    """The interpreter does so whenever its main thread enters a function."""


def interruptibly(
    work: Callable[[Check], T],
    elements: int,
    *,
    may_outlive: bool = True,
    kind: Callable[[], Hashable] = object,
) -> T:
    """Unless the work `may_outlive` the call, an interruption waits for its next check. Work of
    one `kind` has the same kernels, and arrays of the same size."""
    is_brief = elements < LEAST_ELEMENTS or not may_outlive
    if is_brief or threading.current_thread() is not threading.main_thread():
        return work(handle_signals)
    own, start = kind(), time.perf_counter()
    was_quick = own in _quick_kinds
    _quick_kinds.discard(own)
    result = work(handle_signals) if was_quick else _in_thread(work)
    if len(_quick_kinds) >= _MOST_QUICK_KINDS:
        _quick_kinds.clear()
    if time.perf_counter() - start < _QUICK_SECONDS:
        _quick_kinds.add(own)
    return result


def _in_thread(work: Callable[[Check], T]) -> T:
    results: list[T] = []
    failures: list[BaseException] = []
    is_over = threading.Event()

    def check() -> None:
        if is_over.is_set():
            raise KeyboardInterrupt

    def attend() -> None:
        try:
            results.append(work(check))
        except BaseException as failure:
            failures.append(failure)
        is_over.set()

    try:
        threading.Thread(target=attend, name="ndcl").start()
        # A signal that one of the driver's threads takes does not wake this one.
        while not is_over.wait(0.1):
            pass
    finally:
        is_over.set()
    if failures:
        raise failures.pop()
    return results[0]
