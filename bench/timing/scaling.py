"""Growth with size and threads, the import, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pandas as pd
from markdown_tables import show

import mmdcore as mmd
from timing.data import mediation_tables, screen_tables
from timing.harness import Setting, alone, duration, require_agreement, timed, times


def growth(setting: Setting) -> None:
    screens = {
        "Pathways: 400 metabolites, n = 220, N = 347, p = 393": (220, 347, 393, 400),
        "10 × n and N": (2200, 3470, 393, 400),
        "10 × p": (220, 347, 3930, 400),
        "4,000 metabolites": (220, 347, 393, 4000),
        "80,000 metabolites": (220, 347, 393, 80_000),
    }
    mediations = {
        "Mediation: 101 people, 1,103 exposures, 103 taxa": (101, 1103, 103),
        "10 × people": (1010, 1103, 103),
        "10 × exposures": (101, 11_030, 103),
        "10 × taxa": (101, 1103, 1030),
    }
    rows: dict[str, dict] = {}
    for make, work, sizes in (
        (screen_tables, mmd.two_stage, screens),
        (mediation_tables, mmd.npem, mediations),
    ):
        for label, size in sizes.items():
            for source in setting.sources:
                seconds, memory = alone(make, (source, *size), work, n_jobs=1)
                figures = {f"Time, {source.name}": duration(seconds), f"GB, {source.name}": memory}
                rows.setdefault(label, {}).update(figures)
    show("Growth in time, and in memory beyond the input", pd.DataFrame(rows).T, digits=2)


def screens_of(source) -> dict[str, partial]:
    return {
        "Pathways, 2,000 metabolites": partial(mmd.two_stage, *screen_tables(source, count=2000)),
        "Mediation, 101 × 33,297 × 293": partial(
            mmd.npem, *mediation_tables(source, 101, 33_297, 293)
        ),
    }


def threads(setting: Setting) -> None:
    rows = {}
    for source in setting.sources:
        for label, work in screens_of(source).items():
            (one, first), (two, second) = (timed(partial(work, n_jobs=n), 3) for n in (1, 2))
            require_agreement("the two tables", float(not first.table.equals(second.table)), 0)
            rows[f"{label}, {source.name}"] = {
                "One thread": duration(one),
                "Two threads": duration(two),
                "Gain": times(one / two),
                "Ctrl-C is heard within": duration(
                    max(interrupt(work, share * two) for share in np.arange(1, 8) / 10)
                ),
            }
    show("Two threads, with the same bits", pd.DataFrame(rows).T)


def interrupt(work: partial, after: float) -> float:
    """From the signal until the call has ended and its threads are idle."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT))
    start = time.perf_counter()
    timer.start()
    try:
        while True:
            work(n_jobs=2)
    except KeyboardInterrupt:
        busy = 1.0
        while busy > 0.002:
            before = time.process_time()
            time.sleep(0.01)
            busy = time.process_time() - before
    return time.perf_counter() - start - after


def importing(_: Setting) -> None:
    seconds = {
        name: timed(partial(subprocess.check_call, [sys.executable, "-c", f"import {name}"]), 10)[0]
        for name in ("pandas", "mmdcore")
    }
    row = {name: duration(value) for name, value in seconds.items()}
    row["Ratio"] = times(seconds["mmdcore"] / seconds["pandas"])
    show("Import", pd.DataFrame([row], ["`python -c 'import …'`"]))


PARTS = {part.__name__: part for part in (growth, threads, importing)}
