"""Spreads a training's batches over processes. They are forked, and so share its issues and its index for free."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import Any

from classifier.batches import Map

# Each has its own caches, and more would only wait for the parent.
MOST_CORES = 8
FEWEST_BATCHES = 3
_work: Callable[[slice], Any]


def core_count(wanted: int | None) -> int:
    """All of them by default. Forking is safe only on Linux, so elsewhere there is one."""
    return (wanted or min(len(os.sched_getaffinity(0)), MOST_CORES)) if sys.platform == "linux" else 1


def on_cores(wanted: int | None) -> Map:
    return partial(_forked, core_count(wanted))


def _forked(cores: int, work: Callable[[slice], Any], parts: Sequence[slice]) -> Iterator[Any]:
    if cores == 1 or len(parts) < FEWEST_BATCHES:
        yield from map(work, parts)
        return
    pool = ProcessPoolExecutor(min(cores, len(parts)), get_context("fork"), _take, (work,))
    try:
        yield from pool.map(_run, parts)
    finally:
        pool.shutdown(cancel_futures=True)


def _take(work: Callable[[slice], Any]) -> None:
    global _work
    _work = work
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot end its pool, which would then wait for work for ever."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(part: slice) -> Any:
    return _work(part)
