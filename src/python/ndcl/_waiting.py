"""Lets Ctrl-C end a call at once, although a running kernel or compiler cannot be stopped."""

import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
# The library calls it between passes and iterations, and stops if it raises.
Check = Callable[[], None]

# For fewer elements, a thread would cost about as much as the work.
LEAST_ELEMENTS = 1 << 21


def handle_signals() -> None:
    """The interpreter does so whenever its main thread enters a function."""


def interruptibly(work: Callable[[Check], T], elements: int, *, may_outlive: bool = True) -> T:
    """Unless the work `may_outlive` the call, an interruption waits for its next check."""
    is_main = threading.current_thread() is threading.main_thread()
    if elements < LEAST_ELEMENTS or not is_main or not may_outlive:
        return work(handle_signals)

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
