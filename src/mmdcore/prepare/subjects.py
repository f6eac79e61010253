"""Samples that come from the same person."""

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.metadata import Sheet
from mmdcore.io.names import SUBJECT_HEADINGS, plain
from mmdcore.prepare.record import Record
from mmdcore.prepare.variables import find_column, is_categorical

_ANSWERS = frozenset({"", "yes", "no", "y", "n", "true", "false"})


def find_subjects(
    sheet: Sheet, samples: pd.Index, named: str | None, record: Record
) -> pd.Series | None:
    """Each sample's person or "", from `named` or else a conventional column that repeats."""
    if named:
        return sheet.values(find_column(sheet, named)).loc[samples]
    repeating = []
    for column in subject_columns(sheet):
        people = sheet.values(column).loc[samples]
        known = people[people != ""]
        # A column "patient" of yes and no names nobody.
        if known.duplicated().any() and not set(known.str.lower()) <= _ANSWERS:
            repeating.append(people)
    if not repeating:
        return None
    people = max(repeating, key=pd.Series.nunique)
    record.note(
        f"{sheet.source}: values of '{people.name}' repeat, so it is taken to name each sample's "
        "person. Name another column, or give --independent-samples, to override this."
    )
    return people


def subject_columns(sheet: Sheet) -> list[str]:
    columns = sorted(name for name in sheet.cells.columns if plain(name) in SUBJECT_HEADINGS)
    # Beside a column of patients, a donor is someone else, such as a transplant's source.
    return [name for name in columns if not plain(name).startswith("donor")] or columns


def earliest_samples(sheet: Sheet, column: str, people: pd.Series) -> pd.Index:
    """Each person's first sample by a column of numbers or ISO dates. Ties go to the first id."""
    text = sheet.values(column).loc[people.index]
    times = sheet.numbers(text)
    if times.isna().any():
        dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
        unread = text[(dates if dates.count() > times.count() else times).isna()]
        if len(unread):
            raise InputError(
                f"{sheet.source}, sample '{unread.index[0]}', column '{column}': "
                f"'{unread.iloc[0]}' cannot be put in order. --earliest needs numbers, or dates "
                "written like 2024-01-31."
            )
        times = dates
    in_order = people.loc[times.sort_index().sort_values(kind="stable").index]
    return in_order.index[~in_order.duplicated()].sort_values()


def person_means(frame: pd.DataFrame, people: pd.Series) -> pd.DataFrame:
    """The mean of each person's rows, sorted by person. `people` gives each row's person."""
    ordered = people.loc[frame.index].sort_index().sort_values(kind="stable")
    rows = frame.index.get_indexer(ordered.index)
    values = np.ascontiguousarray(frame.to_numpy(dtype=float)[rows])
    starts = np.flatnonzero(~ordered.duplicated())
    if len(starts) < len(ordered):
        sizes = np.diff(starts, append=len(ordered))
        values = np.add.reduceat(values, starts, axis=0) / sizes[:, None]
    index = pd.Index(ordered.to_numpy()[starts].tolist())
    return pd.DataFrame(values, index=index, columns=frame.columns, copy=False)


def person_values(values: pd.Series, people: pd.Series) -> pd.Series:
    """A number's mean for each person, or the one class that each person has."""
    if not is_categorical(values):
        return person_means(values.to_frame(), people).iloc[:, 0]
    by_person = values.groupby(people.loc[values.index].to_numpy())
    changing = by_person.nunique() > 1
    if changing.any():
        raise InputError(
            f"'{values.name}' changes within {changing.sum()} of {len(changing)} people, such as "
            f"'{changing.idxmax()}', and classes cannot be averaged. Keep one sample a person with "
            "--earliest COLUMN, naming a column of times, or choose samples with --where."
        )
    return by_person.first()
