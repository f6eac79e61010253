"""A cohort's tables, read and joined."""

from dataclasses import dataclass, replace

import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.metadata import Sheet, frame_sheet
from mmdcore.io.ranks import unstack_ranks
from mmdcore.io.table import Table
from mmdcore.prepare.cohort import Cohort
from mmdcore.prepare.inputs import Inputs
from mmdcore.prepare.joining import join_metadata, join_table, join_tables
from mmdcore.prepare.metabolites import Metabolites, read_metabolites


@dataclass(frozen=True, eq=False)
class Loaded:
    """Tables under the same sample ids.

    Attributes:
        sheet: The metadata or, without any, what the metabolite table says about its samples.
    """

    inputs: Inputs
    microbes: Table
    taxonomy: dict[str, str] | None
    metabolites: Metabolites | None
    sheet: Sheet


def load_cohort(cohort: Cohort, inputs: Inputs) -> Loaded:
    record, roles = inputs.record, (inputs.role("microbes"), inputs.role("metabolites"))
    microbes = inputs.table(cohort.microbes, "microbes")
    table = None if cohort.metabolites is None else inputs.table(cohort.metabolites, "metabolites")
    if cohort.metadata is not None:
        microbes, sheet = join_metadata(microbes, inputs.sheet(cohort.metadata), roles[0], record)
        if table is not None:
            # A sample that the metadata lacks can still join the two tables.
            ids = sheet.cells.index.union(pd.Index(microbes.sample_ids))
            widened = replace(sheet, cells=sheet.cells.reindex(ids, fill_value=""))
            table = join_table(table, widened, roles[1], record)
    elif table is not None:
        microbes, table = join_tables(microbes, table, roles, record)
        sheet = frame_sheet(table.samples, table.source)
        sheet = replace(sheet, cells=sheet.cells.set_axis(pd.Index(table.sample_ids)))
    else:
        raise InputError("The target cohort needs metadata that holds the outcome.")
    taxonomy = cohort.taxonomy
    if taxonomy is None and inputs.cohort is None:
        taxonomy = inputs.options.taxonomy
    return Loaded(
        inputs,
        unstack_ranks(microbes, inputs.options.rank),
        inputs.taxonomy(taxonomy),
        None if table is None else read_metabolites(table, inputs),
        sheet,
    )
