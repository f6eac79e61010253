"""Connecting a run to a Dask scheduler."""

from collections.abc import Iterator
from contextlib import contextmanager

from mmdcore.errors import InputError

SECONDS_TO_CONNECT = 10


@contextmanager
def running_on(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install mmdcore with its [cluster] extra."
        ) from None
    try:
        client = Client(scheduler, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from None
    with client, joblib.parallel_config(backend="dask", wait_for_workers_timeout=600):
        yield
