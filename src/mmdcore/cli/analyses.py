"""`mmdcore pathways` and `mmdcore mediation`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import click

from mmdcore.cli.cluster import running_on
from mmdcore.cli.options import (
    design_options,
    option,
    pairs,
    reading_options,
    repeatable,
    running_options,
    switch,
)
from mmdcore.errors import InputError
from mmdcore.io.folder import REPORT, check_destination
from mmdcore.mediation import METHODS as MEDIATION_METHODS
from mmdcore.mediation import PENALTIES, check_mediators, find_mediators
from mmdcore.pathways.analysis import METHODS, check_pathways, find_pathways
from mmdcore.pathways.settings import STABILITY
from mmdcore.prepare import Cohort, Record
from mmdcore.results import Result

_EXTERNAL_PARTS = ("microbes", "metabolites", "metadata", "taxonomy", "name")


@click.command(no_args_is_help=True)
@option("--microbes", "FILE", "The target cohort's taxa.", required=True)
@option("--metabolites", "FILE", "Its metabolites, if it has any.")
@repeatable("--external-microbes", "FILE", "An external cohort's taxa.")
@repeatable("--external-metabolites", "FILE", "Its metabolites.")
@repeatable("--external-metadata", "FILE", "Its metadata, for repeated samples; - for none.")
@design_options
@option("--method", "NAME", f"The first that fits of {', '.join(METHODS)}.")
@switch("--regulated-only", "With one cohort, test only metabolites that pass MiRKAT.")
@reading_options
@repeatable("--external-taxonomy", "FILE", "An external cohort's lineages; - for none.")
@repeatable("--external-name", "NAME", "What the results call it.")
@option("--external-subject", "COL", "Names people in the external metadata.")
@option("--rename", "FILE", "Two columns: taxa's old and new names.")
@switch("--shared-feature-ids", "Ids such as ASV1 mean the same in every cohort.")
@repeatable("--metabolite-ids", "FILE", "Metabolites' HMDB or KEGG ids, to match them by.")
@repeatable("--stand-in", "EXTERNAL=TARGET", "Compare with this one.", "stand_ins", callback=pairs)
@option("--detection", "SHARE", "Keep metabolites seen in this share. [default: 0.5]", type=float)
@option("--pseudocount", "X", "Added to proportions. [default: 1e-5]", type=float)
@option("--folds", "N", "Folds of each cross-validation. [default: 5]", type=int)
@option("--repeats", "N", "External cross-validations. [default: by size]", type=int)
@option("--splits", "N", "Random halves for --method splitting. [default: 21]", type=int)
@option("--threshold", "X", "The coefficient that gives a role. [default: its SE]", type=float)
@option("--stability", "WHICH", f"Resample for {', '.join(STABILITY)}. [default: hits]")
@option("--resamples", "N", "Random halves for that. [default: 50]", type=int)
@option("--seed", "N", "Settles folds and halves. [default: 0]", type=int)
@running_options
def pathways(microbes: str, metabolites: str | None, metadata: str, **options: Any) -> None:
    """Find which metabolites affect an outcome, and through which microbes."""
    externals = _externals({part: options.pop(f"external_{part}") for part in _EXTERNAL_PARTS})
    tables = Cohort(microbes, metabolites, metadata), externals
    _run("pathways", find_pathways, check_pathways, tables, **options)


@click.command(no_args_is_help=True)
@option("--exposures", "FILE", "Host genes, or any other exposures.")
@repeatable("--exposure", "COL", "Or a metadata column, such as the treatment.", "columns")
@option("--mediators", "FILE", "The taxa, or any other mediators.", required=True)
@design_options
@option("--method", "NAME", f"One of {', '.join(MEDIATION_METHODS)}. [default: calibrated]")
@option("--penalty", "NAME", f"For the published methods: {' or '.join(PENALTIES)}.")
@option("--fold-change", "LOG2", "Filter exposures by the outcome, as the paper does.", type=float)
@reading_options
@running_options
def mediation(
    exposures: str | None, columns: tuple[str, ...], mediators: str, metadata: str, **options: Any
) -> None:
    """Find which taxa carry the effect of exposures to an outcome."""
    if bool(exposures) == bool(columns):
        raise InputError("Give either --exposures FILE or --exposure COL.")
    tables = exposures or list(columns), mediators, metadata
    _run("mediation", find_mediators, check_mediators, tables, **options)


def _externals(parts: dict[str, tuple[str, ...]]) -> list[Cohort]:
    count = len(parts["microbes"])
    for part, given in parts.items():
        if len(given) != count and (given or part == "metabolites"):
            raise InputError(
                f"There are {count} of --external-microbes and {len(given)} of --external-{part}. "
                "Give one of each for every external cohort, in the same order."
            )
    return [
        Cohort(**{part: given[i] for part, given in parts.items() if given and given[i] != "-"})
        for i in range(count)
    ]


def _run(
    analysis: str,
    find: Callable[..., Result],
    read_only: Callable[..., Record],
    tables: Sequence[Any],
    *,
    out: str | None,
    check: bool,
    scheduler: str | None,
    **options: Any,
) -> None:
    keywords = {name: value for name, value in options.items() if value is not None}
    if out:
        check_destination(out, analysis)
    if check:
        click.echo(read_only(*tables, **keywords).describe())
        return
    if not out:
        raise InputError("Give --out DIR for the results, or --check to fit nothing.")
    with running_on(scheduler):
        result = find(*tables, **keywords)
    folder = replace(result, command=click.get_current_context().meta["command"]).save(out)
    click.echo(f"{result!r}\n\nThe report is {folder / REPORT}")
