"""Whole mediation screens."""

import pandas as pd
from markdown_tables import show

import mmdcore as mmd
from timing.data import mediation_tables
from timing.harness import Setting, alone, dgemm_rate, duration, timed, times
from timing.information import np_seconds_a_pair


def calibrated(setting: Setting) -> None:
    rows = {}
    for n, exposures, taxa in (101, 33_297, 293), (2000, 1000, 200):
        for source in setting.sources:
            seconds, memory = alone(
                mediation_tables, (source, n, exposures, taxa), mmd.npem, n_jobs=1
            )
            rows[f"{n:,} × {exposures:,} × {taxa}, {source.name}"] = {
                "Time": duration(seconds),
                "Over dgemm's time": times(seconds * dgemm_rate() / (2 * n**2 * exposures * taxa)),
                "Memory, GB": memory,
            }
    show("Default mediation: people × exposures × taxa", pd.DataFrame(rows).T, digits=2)


def published(setting: Setting) -> None:
    rows = {}
    for source in setting.sources:
        tables = mediation_tables(source, 101, 1103, 103)
        a_pair = np_seconds_a_pair(setting, *tables[:2]) if setting.version("np") else None
        for method in ("UV", "UVS", "BV", "BVS"):
            row = rows.setdefault(f"{method}, {source.name}", {})
            for penalty in ("redundancy", "joint"):
                options = {"method": method, "penalty": penalty, "n_jobs": 1}
                seconds, result = timed(lambda t=tables, o=options: mmd.npem(*t, **o))
                row[f"`{penalty}`"] = duration(seconds)
                if a_pair:
                    lead = a_pair * result.facts["mi_evaluations"] / seconds
                    row[f"Lead on `np`, `{penalty}`"] = times(lead)
    show("The published procedures at 101 × 1,103 × 103", pd.DataFrame(rows).T)


PARTS = {part.__name__: part for part in (calibrated, published)}
