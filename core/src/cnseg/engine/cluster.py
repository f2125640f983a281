"""A Dask cluster as an executor."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any

from cnseg.engine.registry import installed
from cnseg.model.errors import CnsegError

CONNECT_SECONDS = 10
WAIT_SECONDS = 600
"""For the first worker, which a batch queue may be slow to start."""


@contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """The cluster's executor and its number of threads, once its workers are known to match."""
    try:
        import distributed
    except ImportError:
        raise CnsegError("a cluster needs Dask: install cnseg with its extra, [cluster]") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CnsegError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
        # A lambda travels as code, so it runs even where cnseg is missing.
        for worker, found in client.run(lambda: bool(find_spec("cnseg"))).items():
            if not found:
                raise CnsegError(f"the worker at {worker} does not have cnseg installed")
        yield _Checked(client.get_executor(pure=False)), sum(client.nthreads().values())
    except distributed.KilledWorker as error:
        raise CnsegError(f"workers keep dying, perhaps for lack of memory: {error}") from None
    except distributed.exceptions.WorkerStartTimeoutError:
        raise CnsegError(f"the cluster at {address} has no workers") from None
    except Exception as error:
        # Dask reports the loss in many ways, by what it was doing at the time.
        lost = isinstance(error, CancelledError | distributed.comm.CommClosedError)
        if lost or (client.status != "running" and not isinstance(error, CnsegError)):
            raise CnsegError(
                f"the connection to the Dask scheduler at {address} is lost"
            ) from error
        raise
    finally:
        with suppress(TimeoutError):
            client.close(timeout=CONNECT_SECONDS)


class _Checked(Executor):
    """Each task checks the worker that it lands on, since workers may join at any time."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._versions = installed().versions()

    def submit(self, task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        import cloudpickle

        # Packed, so that a missing plugin is reported before anything tries to import it.
        packed = cloudpickle.dumps((task, args, kwargs))
        return self._executor.submit(_run_checked, self._versions, packed)


def _run_checked(wanted: dict[str, str], packed: bytes) -> Any:
    from distributed import get_worker

    present, worker = installed().versions(), get_worker().address
    for distribution, version in wanted.items():
        if present.get(distribution) != version:
            has = f"version {present[distribution]}" if distribution in present else "none"
            raise CnsegError(
                f"this run has {distribution} {version}, but the worker at {worker} has {has}"
            )
    try:
        task, args, kwargs = pickle.loads(packed)
    except ImportError as error:
        raise CnsegError(f"the worker at {worker} lacks a plugin: {error}") from None
    return task(*args, **kwargs)
