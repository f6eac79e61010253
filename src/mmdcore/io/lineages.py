"""Taxon names, whatever their prefixes and separators."""

import re

from mmdcore.errors import InputError

RANKS = ("kingdom", "phylum", "class", "order", "family", "genus", "species", "strain")
GENUS, SPECIES = RANKS.index("genus"), RANKS.index("species")

# Each rank that a lineage mentions, with "" where it leaves the rank unnamed.
Lineage = dict[int, str]

_PREFIX_RANK = dict(zip("kpcofgst", range(8), strict=True)) | {"d": 0, "sk": 0}
_PREFIXED = re.compile(r"(?:(sk|[dkpcofgst])__|D_(\d+)__|([dkpcofgs]):)(.*)", re.DOTALL)
# R turns separators into dots, so a dot before a prefix separates too.
_SEPARATOR = re.compile(r"[;|]|[., ]+(?=[pcofgst]__|D_\d+__)|,(?=[pcofgs]:)")
_UNNAMED = re.compile(
    r"_*|na|other|root|unmapped|no[ _]?hit|incertae[ _]sedis|ambiguous_taxa|(\w+[ _])?metagenome"
    r"|(unknown|unclassified|unassigned|unidentified|uncultured)([ _].*)?",
    re.IGNORECASE,
)
_BINOMIAL = re.compile(r"((?:Candidatus[ _])?\[?[A-Z][A-Za-z]+\]?(?:_[A-Z](?=[ _.]))?)[ _.][a-z]")


def rank_number(rank: str) -> int:
    name = "kingdom" if str(rank).lower() == "domain" else str(rank).lower()
    if name not in RANKS:
        raise InputError(f"The rank '{rank}' is not one of {', '.join(RANKS)}.")
    return RANKS.index(name)


def parse_lineage(text: str) -> Lineage:
    """The ranks in a name. A bare name has none, unless it is a binomial."""
    parts = [part.strip().strip('"') for part in _SEPARATOR.split(text.strip().rstrip(";"))]
    if len(parts) == 1 and not _PREFIXED.match(parts[0]):
        binomial = _BINOMIAL.match(parts[0])
        if binomial and not _UNNAMED.fullmatch(parts[0]):
            return {GENUS: binomial[1], SPECIES: parts[0]}
        return {}
    lineage: Lineage = {}
    rank = -1
    for part in parts:
        prefixed = _PREFIXED.match(part)
        rank += 1
        if prefixed:
            letter, number, short, part = prefixed.groups()
            rank = int(number) if number else _PREFIX_RANK[letter or short]
        name = re.sub(r"\(\d+(\.\d+)?\)$", "", part).strip('" ')  # mothur's bootstrap support
        if rank < len(RANKS):
            lineage[rank] = "" if _UNNAMED.fullmatch(name) else name
    species = lineage.get(SPECIES, "")
    if species[:1].islower() and lineage.get(GENUS):  # Greengenes gives the epithet alone
        lineage[SPECIES] = f"{lineage[GENUS]} {species}"
    elif GENUS not in lineage and (binomial := _BINOMIAL.match(species)):
        lineage[GENUS] = binomial[1]
    return lineage


def name_at(lineage: Lineage, rank: int) -> str:
    """The taxon at `rank`. What could not be placed there is named after its nearest ancestor."""
    if lineage.get(rank):
        return lineage[rank]
    named = [lineage[above] for above in sorted(lineage) if above < rank and lineage[above]]
    if not named:
        return "Unclassified"
    if named[-1].lower().endswith("unclassified"):
        return named[-1]
    # Actinobacteria is both a phylum and a class in it.
    repeated = len(named) > 1 and named[-1] == named[-2]
    return f"{named[-1]} {named[-1]} unclassified" if repeated else f"{named[-1]} unclassified"


def taxon_key(name: str) -> str:
    """What two cohorts' names for one taxon have in common."""
    name = name.removeprefix("X.")  # R's spelling of "[Ruminococcus] gnavus" starts so
    lineage = parse_lineage(name)
    short = name_at(lineage, max(lineage)) if lineage else name
    return re.sub(r"[\W_]+", " ", short.casefold()).strip()


def is_unclassified(name: str) -> bool:
    """Whether a name places its reads nowhere at all."""
    lineage = parse_lineage(name)
    if lineage:
        return not any(lineage.values())
    return name.lower() in {"unknown", "unclassified", "unassigned", "unmapped", "other", "others"}
