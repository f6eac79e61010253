"""Options that both analyses take. Each has the name of the library's keyword."""

import csv
from collections.abc import Callable
from typing import Any, TypeAlias

import click

Decorator: TypeAlias = Callable[[Any], Any]


def option(flag: str, metavar: str, text: str, name: str | None = None, **more: Any) -> Decorator:
    if "multiple" not in more and flag != "--out":
        more |= {"multiple": True, "callback": once}
    return click.option(flag, *filter(None, [name]), metavar=metavar, help=text, **more)


def repeatable(
    flag: str, metavar: str, text: str, name: str | None = None, **more: Any
) -> Decorator:
    return option(flag, metavar, f"{text} Repeatable.", name, multiple=True, **more)


def switch(flag: str, text: str) -> Decorator:
    return click.option(flag, is_flag=True, help=text)


def once(_: click.Context, __: click.Parameter, values: tuple[Any, ...]) -> Any:
    """Left alone, click would take the last of several values without a word."""
    if len(set(values)) > 1:
        raise click.BadParameter("it is given twice. A run takes one.")
    return values[0] if values else None


def pairs(_: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not (key.strip() and equals):
            raise click.BadParameter(f"'{text}' is not of the form {parameter.metavar}.")
        if key.strip() in found:
            raise click.BadParameter(
                f"'{key}' is given twice. Give it once, as {parameter.metavar}."
            )
        found[key.strip()] = value.strip()
    return found


def lists(ctx: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, Any]:
    """A value that holds a comma goes in double quotes."""
    return {
        key: [item.strip() for row in csv.reader([value], skipinitialspace=True) for item in row]
        for key, value in pairs(ctx, parameter, texts).items()
    }


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


design_options = together(
    option("--metadata", "FILE", "A row for each sample.", required=True),
    option("--outcome", "COL", "The metadata column to explain.", required=True),
    option("--out", "DIR", "The folder for the results."),
    switch("--check", "Read and join everything, say what was understood, and fit nothing."),
    switch("--log-outcome", "Analyse the outcome's natural log."),
    option("--reference", "CLASS", "The class of the outcome that the other is compared with."),
    repeatable("--covariate", "COL", "Adjust for this column.", "covariates"),
    repeatable("--where", "COL=A,B", "Keep the samples with one of these values.", callback=lists),
    option("--subject", "COL", "Names each sample's person. Usual names are found unasked."),
    switch("--independent-samples", "Take every sample as a different person."),
    option("--earliest", "COL", "Keep each person's first usable sample by this column."),
    option("--level", "Q", "The false discovery rate. [default: 0.05]", type=float),
)

reading_options = together(
    option("--rank", "RANK", "Take, or sum to, this taxonomic rank."),
    option("--taxonomy", "FILE", "The taxa's lineages, if their table lacks them."),
    option("--prevalence", "SHARE", "Keep taxa present in this share. [default: 0.1]", type=float),
    repeatable("--missing", "CODE", "A code for no value, such as 999."),
    repeatable("--categorical", "COL", "A column of classes, though they are numbers."),
    repeatable("--ordered", "COL=A,B,C", "A column's classes, lowest first.", callback=lists),
    repeatable("--transformed", "TABLE", "A table that is already on a log scale."),
    repeatable("--untransformed", "TABLE", "A table that is not, though it looks it."),
    repeatable("--sheet", "TABLE=NAME", "The sheet of a workbook.", "sheets", callback=pairs),
    option("--mothur-label", "LABEL", "The label to take from a mothur file with several."),
    option("--decimal", "MARK", "The decimal mark, where a file could be read both ways."),
)

running_options = together(
    option("--jobs", "N", "Threads. [default: all cores]", "n_jobs", type=int),
    option("--scheduler", "ADDRESS", "Run on this Dask cluster. Needs mmdcore[cluster]."),
)
