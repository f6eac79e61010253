"""Finding the target's measurement of each external metabolite."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.names import as_texts, examples, plain
from mmdcore.prepare.inputs import Inputs
from mmdcore.prepare.metabolites import Metabolites
from mmdcore.prepare.options import PathwayOptions
from mmdcore.prepare.record import Record

_ID = re.compile(r"(?<![A-Za-z0-9])(?:HMDB0*(\d+)|(C\d{5}))(?![A-Za-z0-9])")


def match_metabolites(
    target: Metabolites, externals: list[Metabolites], options: PathwayOptions, inputs: Inputs
) -> dict[str, str]:
    """For each external name, the target's: a stand-in, the same name, or a shared id."""
    record = inputs.record
    ours = list(target.frame.columns)
    theirs = list(dict.fromkeys(name for table in externals for name in table.frame.columns))
    stand_ins = dict(options.stand_ins or {})
    _check_stand_ins(stand_ins, theirs, "the external cohorts")
    _check_stand_ins(stand_ins.values(), ours, target.source)
    exact = {name: name for name in theirs if name in target.frame.columns}

    maps = [inputs.sheet(source, "metabolite_ids") for source in options.metabolite_ids]
    for sheet in maps:
        if not _ids_by_name([sheet.cells], {*ours, *theirs}):
            raise InputError(
                f"{sheet.source} gives no id for any metabolite. It needs a column of names as the "
                f"tables write them, such as {examples(theirs, 2)}, and one headed HMDB or KEGG."
            )
    tables = [sheet.cells for sheet in maps]
    our_ids = _ids_by_name([*tables, target.annotations], set(ours) - set(exact), bool(maps))
    annotations = [table.annotations for table in externals]
    their_ids = _ids_by_name([*tables, *annotations], set(theirs) - set(exact), bool(maps))
    by_id = _one_to_one(their_ids, our_ids, record)

    matched = exact | by_id | stand_ins
    record.note(
        f"{target.source} measures {len(matched):,} of the {len(theirs):,} external metabolites: "
        f"{len(exact):,} by name, {len(by_id):,} by id and {len(stand_ins):,} by a stand-in."
    )
    _suggest(set(theirs) - set(matched), set(ours) - set(matched.values()), record)
    return matched


def _check_stand_ins(named: Iterable[str], known: list[str], where: str) -> None:
    for name in sorted(set(named) - set(known)):
        close = [other for other in known if _loose(other) == _loose(name)]
        hint = f"Did you mean {examples(close)}?" if close else "Write it as the table does."
        raise InputError(f"--stand-in names '{name}', which is not in {where}. {hint}")


def _ids(text: str) -> set[str]:
    # HMDB ids gained two leading zeros in its fourth release.
    return {kegg or f"HMDB{int(hmdb):07d}" for hmdb, kegg in _ID.findall(text)}


def _ids_by_name(
    tables: list[pd.DataFrame], wanted: set[str], in_names: bool = False
) -> dict[str, set[str]]:
    """Ids from each table's HMDB and KEGG columns and, if `in_names`, from the names too."""
    found: dict[str, set[str]] = defaultdict(set)
    for table in tables:
        id_columns = [
            heading for heading in table.columns if re.search("hmdb|kegg", plain(heading))
        ]
        if not id_columns:
            continue
        cells = {heading: as_texts(table[heading]) for heading in table.columns}
        named = max(cells, key=lambda heading: len(wanted.intersection(cells[heading])))
        for name, *ids in zip(cells[named], *(cells[h] for h in id_columns), strict=True):
            if name in wanted:
                found[name] |= _ids(" ".join(ids))
    for name in wanted if in_names else ():
        found[name] |= _ids(name)
    return {name: ids for name, ids in found.items() if ids}


def _one_to_one(
    theirs: Mapping[str, set[str]], ours: Mapping[str, set[str]], record: Record
) -> dict[str, str]:
    """Pairs that share an id with each other and with nothing else."""
    owners = defaultdict(set)
    for name, ids in ours.items():
        for each in ids:
            owners[each].add(name)
    partners = {name: set().union(*(owners[each] for each in ids)) for name, ids in theirs.items()}
    claims = Counter(partner for found in partners.values() for partner in found)
    pairs = {
        n: min(found) for n, found in partners.items() if len(found) == 1 == claims[min(found)]
    }
    if unclear := sorted(name for name, found in partners.items() if found and name not in pairs):
        record.note(
            f"Ids fit more than one metabolite, so they match none, for {examples(unclear)}. "
            "Choose with --stand-in."
        )
    return pairs


def _loose(name: str) -> str:
    name = re.sub(r"^X(?=[\d.])", "", _ID.sub("", name))  # R puts an X before a digit
    return plain(re.sub(r"ic[ ._]acid\b", "ate", name.casefold()))


def _suggest(theirs: set[str], ours: set[str], record: Record) -> None:
    """Names that differ only in punctuation can be different compounds, so they are not joined."""
    by_spelling = {_loose(name): name for name in sorted(ours)}
    by_spelling.pop("", None)
    near = [f"{n}={by_spelling[key]}" for n in sorted(theirs) if (key := _loose(n)) in by_spelling]
    if near:
        record.note(
            f"{len(near):,} external metabolites nearly match a name in the target, and are not "
            f"joined: {examples(near, 8)}. Give --stand-in EXTERNAL=TARGET if they are the same."
        )
