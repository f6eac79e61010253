"""BIOM 1.0 (JSON) and 2.1 (HDF5)."""

import io
import json
from typing import Any

from mmdcore.errors import InputError
from mmdcore.io import names
from mmdcore.io.files import File, check_cells
from mmdcore.io.table import Table, id_frame

_HDF5 = b"\x89HDF"


def is_biom(file: File) -> bool:
    return file.data.startswith(_HDF5) or file.data[:100].lstrip().startswith(b"{")


def read_biom(file: File) -> Table:
    import biom
    import h5py

    try:
        if file.data.startswith(_HDF5):
            with h5py.File(io.BytesIO(file.data)) as stored:
                check_cells(len(stored["observation/ids"]), len(stored["sample/ids"]), file.name)
                table = biom.Table.from_hdf5(stored)
        else:
            document = json.loads(file.data)
            check_cells(len(document["rows"]), len(document["columns"]), file.name)
            table = biom.Table.from_json(document)
        # SciPy trusts the stored indices when it makes the matrix dense.
        table.matrix_data.check_format()
    except InputError:
        raise
    except Exception as error:  # the library raises whatever the damage happens to cause
        raise InputError(
            f"{file.name} is truncated, or is not a BIOM table ({error}). Export it again."
        ) from error
    return biom_table(table, file.name)


def biom_table(table: Any, source: str) -> Table:
    """From a `biom.Table`, whose own `to_dataframe` would lose the taxonomy."""
    check_cells(table.shape[0], table.shape[1], source)
    features = id_frame(names.as_texts(table.ids("observation")))
    lineages = [
        entry.get("taxonomy") or entry.get("Taxonomy") or ""
        for entry in table.metadata(axis="observation") or ()
    ]
    if any(lineages):
        features["taxonomy"] = [
            lineage if isinstance(lineage, str) else ";".join(names.as_texts(lineage))
            for lineage in lineages
        ]
    values = table.matrix_data.T.toarray().astype(float, copy=False)
    return Table(source, values, id_frame(names.as_texts(table.ids())), features)
