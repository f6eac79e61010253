"""`mmdcore demo`: simulated files, analysed as a user's would be, against their known truth."""

import shlex
from pathlib import Path

import click
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.folder import REPORT, check_destination, load
from mmdcore.results import Result
from mmdcore.simulate.demo import demo_tables

_RUNS = {
    "pathways": (
        ("microbes", "metabolites", "metadata", "external-microbes", "external-metabolites"),
        ("--outcome", "inflammation", "--log-outcome", "--covariate", "age"),
    ),
    "mediation": (("exposures", "mediators", "metadata"), ("--outcome", "diagnosis")),
}


@click.command()
@click.option("--out", metavar="DIR", default="mmdcore-demo", show_default=True)
@click.pass_context
def demo(ctx: click.Context, out: str) -> None:
    """Simulate two studies, analyse their files, and compare with the truth."""
    folder, tables = Path(out).absolute() if out.startswith("-") else Path(out), demo_tables()
    for analysis in _RUNS:
        check_destination(folder / analysis, analysis)
    _write({folder / name: table for name, table in tables.items()})
    for analysis, (files, options) in _RUNS.items():
        arguments = [analysis]
        for name in files:
            arguments += [
                f"--{name}",
                str(folder / f"{analysis}-data/{name.replace('-', '_')}.tsv"),
            ]
        arguments += [*options, "--out", str(folder / analysis)]
        click.echo(f"$ mmdcore {shlex.join(arguments)}\n")
        if status := ctx.find_root().command.main(arguments, standalone_mode=False):
            ctx.exit(status)
        truth = tables[f"{analysis}-data/truth.tsv"]["role"]
        click.echo(f"\n{_recovery(load(folder / analysis), truth)}\n")
    click.echo(f"Open {' and '.join(str(folder / name / REPORT) for name in _RUNS)} in a browser.")


def _write(tables: dict[Path, pd.DataFrame]) -> None:
    contents = {
        path: table.to_csv(sep="\t", float_format="%.5g", lineterminator="\n").encode()
        for path, table in tables.items()
    }
    try:
        for path, content in contents.items():
            if path.exists() and path.read_bytes() != content:
                raise InputError(f"{path} holds other data. Give the demo a new folder with --out.")
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Choose another --out."
        ) from None


def _recovery(result: Result, truth: pd.Series) -> str:
    reported = pd.Series(truth.index.isin(result.hits.index), truth.index).groupby(truth)
    lines = (f"  {role}: {found.sum()} of {len(found)} reported" for role, found in reported)
    return "\n".join([f"The {result.features}, by what was planted:", *lines])
