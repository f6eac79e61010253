"""The command line: options in, one library call, files out."""

from mmdcore.cli.commands import main

__all__ = ["main"]
