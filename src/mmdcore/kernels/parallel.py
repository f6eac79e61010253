"""Running blocks of a screen on joblib, with the same bits for any number of workers."""

import pickle
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from threading import Lock
from typing import Any, TypeVar
from uuid import uuid4

from mmdcore.errors import InputError

Shared = TypeVar("Shared")
Block = TypeVar("Block")
Output = TypeVar("Output")

_blas_lock = Lock()
# One entry for each caller inside `one_blas_thread`. The first remembers the earlier limit.
_blas_limits: list[Any] = []


def block_slices(count: int, size: int) -> list[slice]:
    """Bounds of the blocks. `size` must not depend on the number of workers."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS changes its bits with its thread count, so every analysis runs inside this.

    The limit is the whole process's, so it is lifted only when the last thread leaves.
    """
    with _blas_lock:
        _blas_limits.append(
            None if _blas_limits else _thread_pools().limit(limits=1, user_api="blas")
        )
    try:
        yield
    finally:
        with _blas_lock:
            if (limit := _blas_limits.pop()) is not None:
                limit.restore_original_limits()


def run_blocks(
    task: Callable[[Shared, Block], Output],
    shared: Shared,
    blocks: Iterable[Block],
    *,
    count: int,
    n_jobs: int,
    label: str,
) -> Iterator[Output]:
    """Yield `task(shared, block)` for each of `count` blocks, in order.

    To run on a cluster, `task` is a module-level function that returns its results, and `shared`
    and the blocks can be pickled. A block should take well under a second, so that Ctrl-C is heard.
    """
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs is {n_jobs!r}. Pass a number of threads, or -1 for all cores.")
    with one_blas_thread():
        if count == 1:
            yield from (task(shared, block) for block in blocks)
            return
        import joblib
        from tqdm import tqdm

        handle = _send_to_cluster(shared)
        outputs = joblib.Parallel(
            n_jobs=n_jobs, prefer="threads", return_as="generator", batch_size=1
        )(joblib.delayed(_run_block)(task, handle, block) for block in blocks)
        terminal = sys.stderr is not None and sys.stderr.isatty()
        yield from tqdm(
            outputs, label, total=count, unit="block", disable=not terminal, delay=1, leave=False
        )


def _run_block(task: Callable[[Shared, Block], Output], shared: Shared, block: Block) -> Output:
    with one_blas_thread():
        return task(shared, block)


def _send_to_cluster(shared: Any) -> Any:
    """Under Dask, a future that each worker fetches once. Otherwise `shared` itself.

    It is a task's result and not scattered data, so that it outlives the worker that holds it.
    """
    from joblib.parallel import get_active_backend

    client = getattr(get_active_backend(prefer="threads")[0], "client", None)
    if client is None:
        return shared
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        key = f"mmdcore-shared-{uuid4().hex}"
        return client.submit(pickle.loads, pickle.dumps(shared), key=key)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
