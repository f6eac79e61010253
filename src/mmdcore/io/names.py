"""Names as text, and what the conventional ones mean."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

SAMPLE_HEADINGS = frozenset(
    {"sample", "samples", "sampleid", "sampleids", "samplename", "samplenames", "specimen"}
    | {"specimenid", "parentsamplename", "run", "geoaccession"}
)
SUBJECT_HEADINGS = frozenset(
    person + suffix
    for person in (
        *("subject", "hostsubject", "participant", "patient", "individual", "person", "donor"),
        *("volunteer", "subj", "mouse", "animal", "infant", "child", "studysubject"),
    )
    for suffix in ("", "id", "ids", "no", "nr", "num", "number", "code", "name", "identifier")
) | {"pid", "ptid", "usubjid", "hostid"}
LINEAGE_HEADINGS = frozenset({"taxonomy", "taxon", "lineage", "consensuslineage", "classification"})
FEATURE_HEADINGS = LINEAGE_HEADINGS | frozenset(
    feature + suffix
    for feature in (
        *("otu", "asv", "feature", "clade", "taxa", "species", "genus", "gene", "probe"),
        *("metabolite", "compound", "biochemical", "chemical", "idref"),
    )
    for suffix in ("", "s", "id", "name", "symbol")
)
ID_HEADINGS = SAMPLE_HEADINGS | SUBJECT_HEADINGS | FEATURE_HEADINGS | {"id", "name"}
# Rows and columns that describe a sample or a feature, even when they hold numbers.
ANNOTATION_HEADINGS = ID_HEADINGS | frozenset(
    {"label", "class", "group", "batch", "injectionorder", "runorder", "confidence"}
    | {"ncbitaxid", "cladetaxid", "taxonomyid", "taxid", "pubchem", "hmdb", "kegg"}
    | {"mz", "rt", "retentiontime", "rowid", "rowmz", "rowretentiontime", "mzmed", "rtmed"}
)
TOTAL_HEADINGS = frozenset(
    {"total", "totals", "sum", "grandtotal", "totalreads", "totalcounts", "mean", "average"}
)

_ROW_NUMBER_HEADINGS = frozenset({"", "x", "index", "unnamed0", "row", "no"})
_FEATURE_NAME = re.compile(
    r"(?i:(z?otu|asv|sv|feature|taxon|gene|metabolite)[ _.-]?\d+$)"
    r"|[0-9a-f]{32}$|[ACGT]{40}"  # hashed and literal sequences
    r"|.*\b[a-z]__|D_0__|(Bacteria|Archaea)\b"  # lineages
    r"|[A-Z][a-z]{4,}[ _.][a-z]{4,}$"  # binomials
    r"|HMDB\d|ENS[A-Z]*[GT]\d|cg\d{8}|\d+_(\w_)?at$|[\d.]+(__|/|@)[\d.]+$"
    r"|.*[a-z]{2}(ic acid|ate|ine|ose)$"
)
_INVISIBLE = " \t\r\n\x00\xa0\u200b\ufeff\u3000"


def as_text(value: object) -> str:
    """A cell as the text that a person sees: 12.0 from a spreadsheet is the id "12"."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip(_INVISIBLE))
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else repr(float(value)).removesuffix(".0")
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)


def as_texts(values: Iterable[object]) -> list[str]:
    return [as_text(value) for value in values]


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def distinct(headings: Iterable[str]) -> list[str]:
    """Headings with a number after each repeat."""
    seen: dict[str, int] = {}
    numbered = []
    for heading in headings:
        seen[heading] = seen.get(heading, 0) + 1
        numbered.append(heading if seen[heading] == 1 else f"{heading} ({seen[heading]})")
    return numbered


def examples(names: Iterable[object], limit: int = 5) -> str:
    listed = list(names)
    shown = ", ".join(f"'{name}'" for name in listed[:limit])
    return shown + (f" and {len(listed) - limit:,} more" if len(listed) > limit else "")


def feature_likeness(names: Sequence[str]) -> float:
    """The share of names that look like taxa, genes or metabolites."""
    tried = names[:: max(1, len(names) // 500)]
    return sum(bool(_FEATURE_NAME.match(name)) for name in tried) / max(1, len(tried))


def is_row_numbers(heading: str, ids: Sequence[str]) -> bool:
    """Whether a column is the 0, 1, 2 or 1, 2, 3 that pandas and R write unasked."""
    return (
        plain(heading) in _ROW_NUMBER_HEADINGS
        and all(name.isdecimal() and len(name) < 7 and str(int(name)) == name for name in ids)
        and min(map(int, ids), default=0) <= 1
    )


def id_columns(labels: pd.DataFrame) -> list[str]:
    """The columns that could hold ids, the likeliest first."""
    columns = {heading: as_texts(labels[heading]) for heading in labels.columns}
    named = [heading for heading in columns if plain(heading) in ID_HEADINGS]
    merit = {}
    for position, (heading, ids) in enumerate(columns.items()):
        filled = [name for name in ids if name]
        unique = len(set(filled)) == len(filled) > len(ids) / 2
        numbering = is_row_numbers(heading, ids)
        nearly_unique = len(set(filled)) > len(ids) / 2
        for_samples = plain(heading) in SAMPLE_HEADINGS and nearly_unique
        if (unique or for_samples or position == 0) and not (numbering and named):
            leads = position == 0 and nearly_unique
            merit[heading] = (not numbering, for_samples, leads, unique, heading in named)
    return sorted(merit, key=merit.__getitem__, reverse=True) or named
