"""One study's tables."""

from dataclasses import KW_ONLY, dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Cohort:
    """A study's tables: each a path, a DataFrame, or an object with `to_df` or `to_dataframe`.

    Attributes:
        microbes: Counts, proportions or percentages, in either orientation.
        metabolites: Intensities or concentrations, in either orientation.
        metadata: A row for each sample.
        name: What results call an external cohort.
        taxonomy: The microbes' lineages, if the table does not hold them.
    """

    microbes: Any
    metabolites: Any = None
    metadata: Any = None
    _: KW_ONLY
    name: str | None = None
    taxonomy: Any = None
