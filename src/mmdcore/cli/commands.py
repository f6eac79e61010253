"""The `mmdcore` command, and how it ends."""

import io
import shlex
import sys
from typing import Any

import click

from mmdcore.cli.analyses import mediation, pathways
from mmdcore.cli.demo import demo
from mmdcore.errors import InputError
from mmdcore.kernels._runtime import instruction_set, version
from mmdcore.kernels.locations import get_include, get_library_dir, get_pkgconfig_dir


class Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["command"] = shlex.join(["mmdcore", *args])
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # A terminal that lacks a character must not end a run.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(f"{version()} ({instruction_set()})", message="mmdcore %(version)s")
def main() -> None:
    """Microbe-metabolite-disease pathways, and nonparametric mediation."""


@main.command(no_args_is_help=True)
@click.option("--cflags", is_flag=True, help="Compiler flags that find mmdcore.h.")
@click.option("--libs", is_flag=True, help="Linker flags, with the run path.")
@click.option("--pkgconfigdir", is_flag=True, help="The folder to add to PKG_CONFIG_PATH.")
def config(cflags: bool, libs: bool, pkgconfigdir: bool) -> None:
    """Print what a compiler needs to use the C library."""
    words = [f"-I{get_include()}"] if cflags else []
    if libs:
        words += [f"-L{get_library_dir()}", f"-Wl,-rpath,{get_library_dir()}", "-lmmdcore"]
    if words:
        click.echo(shlex.join(words))
    if pkgconfigdir:
        click.echo(get_pkgconfig_dir())


for command in (pathways, mediation, demo):
    main.add_command(command)
