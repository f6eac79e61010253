"""Clocks, peers in other processes, and the description of the machine."""

import importlib.metadata
import multiprocessing
import os
import platform
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import threadpoolctl

import mmdcore as mmd

PEERS = Path(__file__).parent / "peers"


@dataclass(frozen=True, eq=False)
class Setting:
    sources: list[Any]
    rscript: str | None
    adelie_python: str

    def command(self, peer: str) -> list[str]:
        if peer == "adelie":
            return [self.adelie_python, str(PEERS / "run_adelie.py")]
        return [self.rscript or "Rscript", str(PEERS / f"run_{peer}.R")]

    def version(self, peer: str) -> str | None:
        if peer in ("adelie", "glmnet", "np"):
            return _printed(*self.command(peer), "version")
        try:
            return importlib.metadata.version(peer)
        except importlib.metadata.PackageNotFoundError:
            return None

    def run(self, peer: str, job: str, **arrays: Any) -> dict[str, np.ndarray]:
        """Arrays travel as column-major doubles. The peer warms up and times itself."""
        with tempfile.TemporaryDirectory() as folder:
            for name, values in arrays.items():
                matrix = np.atleast_2d(np.asarray(values, float).T)
                matrix.tofile(Path(folder, f"{name}.{matrix.shape[1]}.in"))
            subprocess.run([*self.command(peer), job], cwd=folder, check=True)
            return {path.stem: np.fromfile(path) for path in Path(folder).glob("*.out")}


def timed(work: Callable[[], Any], rounds: int = 5) -> tuple[float, Any]:
    """The least time of up to `rounds`, after a warm-up. Slow work gets fewer rounds."""
    times: list[float] = []
    while len(times) <= rounds and (len(times) < 2 or sum(times) < 5):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times[1:]), answer


def dgemm_rate() -> float:
    a = np.random.default_rng(0).normal(size=(2000, 2000))
    return 2 * 2000**3 / timed(lambda: a @ a[::-1].copy())[0]


def alone(make: Callable, arguments: tuple, work: Callable, **options: Any) -> tuple[float, float]:
    """Seconds for `work(*make(*arguments))` in a new process, and its peak GB beyond the input."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure, make, arguments, work, options).result()


def require_agreement(what: str, difference: float, limit: float) -> None:
    if not difference <= limit:
        raise SystemExit(f"The answers disagree: {what} by {difference:.3g}, above {limit:g}.")


def duration(seconds: float) -> str:
    return (
        f"{1000 * seconds:.3g} ms"
        if seconds < 0.9995
        else f"{seconds:,.{2 if seconds < 10 else 0}f} s"
    )


def times(ratio: float) -> str:
    return f"{ratio:,.{2 if ratio < 3 else 1 if ratio < 10 else 0}f}×"


def describe_machine(setting: Setting) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    blas = next((b for b in threadpoolctl.threadpool_info() if b["user_api"] == "blas"), {})
    names = "numpy", "pandas", "scikit-learn", "skglm", "adelie", "glmnet", "np"
    versions = [f"{name} {setting.version(name) or 'is absent and skipped'}" for name in names]
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}. "
        f"mmdcore {mmd.__version__} on {mmd.instruction_set()}, {', '.join(versions)}. "
        f"NumPy's dgemm, on {blas.get('architecture', 'unknown')} kernels, runs at "
        f"{dgemm_rate() / 1e9:.0f} Gflop/s."
    )


@cache
def _printed(*command: str) -> str | None:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def _measure(
    make: Callable, arguments: tuple, work: Callable, options: dict
) -> tuple[float, float]:
    # Made in another process, the inputs leave no freed memory for the work to reuse unseen.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as maker:
        tables = maker.submit(make, *arguments).result()
    work(*(table[:40, :20] if table.ndim == 2 else table[:40] for table in tables), **options)
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    start = time.perf_counter()
    work(*tables, **options)
    seconds = time.perf_counter() - start
    done.set()
    return seconds, (max(sizes) - sizes[0]) / 1e9
