"""Where work runs: a pool of threads, or a Dask cluster behind the same interface."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from cnseg.plugin.batches import SMALL
from cnseg.plugin.segmentation import Answer, Context, Item

_this_thread = threading.local()


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int

    def map(self, task: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        """Results in order. Few items are drawn ahead, so memory does not grow with their number.

        On a cluster `task` and the items are pickled.
        """
        pending: deque[Future[Answer]] = deque()
        for item in items:
            pending.append(self.executor.submit(task, item))
            if len(pending) > 2 * self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def start_workers(jobs: int | None = None, cluster: str | None = None) -> Iterator[Workers]:
    """`jobs` threads (by default one for each core we may use), or the cluster's workers."""
    if cluster:
        from cnseg.engine.cluster import connect

        with connect(cluster) as (executor, count):
            yield Workers(executor, count)
        return

    def remember_pool() -> None:
        _this_thread.pool = pool if count > 1 else None

    count = jobs or _usable_cores()
    pool = ThreadPoolExecutor(count, "cnseg", initializer=remember_pool)
    try:
        yield Workers(pool, count)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class SharingContext(Context):
    """From inside a task: offers items to idle threads, and does here those that none takes."""

    def map(
        self, task: Callable[[Item], Answer], items: Sequence[Item], probes: int
    ) -> list[Answer]:
        pool: Executor | None = getattr(_this_thread, "pool", None)
        if pool is None or probes < SMALL:
            return list(map(task, items))
        offers = [pool.submit(task, item) for item in items]
        # The pool takes from the front, so working from the back rarely meets it.
        own = {i: task(items[i]) for i in reversed(range(len(items))) if offers[i].cancel()}
        return [own[i] if i in own else offer.result() for i, offer in enumerate(offers)]


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # respects a batch scheduler's allocation
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
