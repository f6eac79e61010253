"""Time and memory of `read_table` as a table grows to 1,000 × 35,000, in both orientations.

Run `python bench/reading.py [--samples N] [--features P]`. Each read has a process of its own, so
that peak memory is its alone. pandas reads the same files for comparison.
"""

import argparse
import importlib
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from mmdcore.io import read_table


def write_table(path: Path, samples: int, features: int, samples_in: str) -> None:
    """Gene expression to five digits, a fifth of it zero."""
    rng = np.random.default_rng(0)
    cells = np.array([f"{value:.5g}" for value in rng.lognormal(3, 2, 10_000)] + ["0"] * 2500)
    rows = [f"S{i}" for i in range(samples)]
    columns = [f"ENSG{j:011d}" for j in range(features)]
    if samples_in == "columns":
        rows, columns = columns, rows
    with path.open("w") as file:
        print("", *columns, sep="\t", file=file)
        for name in rows:
            print(name, "\t".join(rng.choice(cells, len(columns)).tolist()), sep="\t", file=file)


def peak_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def measure(path: Path, reader: str) -> tuple[float, int, tuple[int, int]]:
    """Seconds, the growth of peak memory, and the shape read."""
    importlib.import_module("charset_normalizer")
    before, start = peak_bytes(), time.perf_counter()
    table = read_table(path) if reader == "mmdcore" else pd.read_csv(path, sep="\t", index_col=0)
    return time.perf_counter() - start, peak_bytes() - before, table.shape


def measure_apart(path: Path, reader: str) -> tuple[float, int, tuple[int, int]]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, path, reader).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--features", type=int, default=35_000)
    size = parser.parse_args()
    print("| Table | Samples in | File, MB | Seconds | ns a cell | Bytes a cell | Time / pandas |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.tsv"
        for samples_in in ("rows", "columns"):
            for divisor in (4, 2, 1):
                samples, features = size.samples // divisor, size.features // divisor
                write_table(path, samples, features, samples_in)
                seconds, memory, shape = measure_apart(path, "mmdcore")
                if shape != (samples, features):
                    raise SystemExit(f"{samples} × {features} was read as {shape}.")
                cells = samples * features
                print(
                    f"| {samples:,} × {features:,} | {samples_in} "
                    f"| {path.stat().st_size / 1e6:.0f} | {seconds:.1f} "
                    f"| {seconds / cells * 1e9:.0f} | {memory / cells:.0f} "
                    f"| {seconds / measure_apart(path, 'pandas')[0]:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
