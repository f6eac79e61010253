"""Running blocks of a screen on joblib, with the same bits for any number of workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

from mmdcore.errors import InputError

Shared = TypeVar("Shared")
Block = TypeVar("Block")
Output = TypeVar("Output")


def block_slices(count: int, size: int) -> list[slice]:
    """Bounds of the blocks. `size` must not depend on the number of workers."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def one_blas_thread() -> AbstractContextManager[Any]:
    """BLAS changes its bits with its thread count, so every analysis runs inside this."""
    return _thread_pools().limit(limits=1, user_api="blas")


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
    import joblib
    from tqdm import tqdm

    with one_blas_thread():
        if count == 1:
            yield from (task(shared, block) for block in blocks)
            return
        outputs = joblib.Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator")(
            joblib.delayed(task)(shared, block) for block in blocks
        )
        yield from tqdm(
            outputs, label, total=count, unit="block", disable=None, delay=1, leave=False
        )


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
