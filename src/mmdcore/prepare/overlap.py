"""People who are in the target and in an external cohort too.

Their hidden confounders would enter the prediction, which is what an external cohort is to avoid.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mmdcore.io.metadata import Sheet
from mmdcore.prepare.subjects import person_means, subject_columns
from mmdcore.prepare.taxa import Taxa

# The same person's microbes are usually among this nearest share of the other cohort.
_NEAREST = 0.1


def ways_to_name(
    samples: pd.Index, sheets: list[Sheet], named: list[str | None]
) -> list[pd.Series]:
    """The samples' own ids, and their people by each column that could name them."""
    columns = (
        sheet.values(column).reindex(samples).dropna()
        for sheet in sheets
        for column in dict.fromkeys([*subject_columns(sheet), *named])
        if column is not None and column in sheet.cells.columns
    )
    return [samples.to_series(), *(labels[labels != ""] for labels in columns)]


def overlapping_samples(
    target: Taxa, own: list[pd.Series], external: Taxa, theirs: list[pd.Series]
) -> pd.Index:
    """The external samples of the target's people, given `ways_to_name` each cohort's.

    Two studies can both have an S1, so a shared name counts only if the microbes agree too.
    """
    keys = target.common(own[0].index, 0.1).intersection(external.common(theirs[0].index, 0.1))
    found = theirs[0].index[:0]
    for left, right in _sharing_names(own, theirs) if len(keys) > 2 else ():
        ours, others = _profiles(target, keys, left), _profiles(external, keys, right)
        shared = ours.index.intersection(others.index)
        likeness = (ours.loc[shared] @ others.T).to_numpy()
        of_namesake = likeness[np.arange(len(shared)), others.index.get_indexer(shared)]
        if np.median((likeness > of_namesake[:, None]).mean(axis=1)) < _NEAREST:
            found = found.union(right.index[right.isin(shared)])
    return found


def _sharing_names(
    own: list[pd.Series], theirs: list[pd.Series]
) -> Iterator[tuple[pd.Series, pd.Series]]:
    for left in own:
        # A column of a few values, such as yes and no, names groups and not people.
        yield from (
            (left, right)
            for right in theirs
            if right.isin(left).any() and right.nunique() >= 1 / _NEAREST
        )


def _profiles(taxa: Taxa, keys: pd.Index, people: pd.Series) -> pd.DataFrame:
    x = person_means(taxa.log_ratios(people.index, keys, 1e-5), people)
    x -= x.mean()
    return x.div(np.maximum(np.linalg.norm(x, axis=1), 1e-300), axis=0)
