"""A result's folder, with its report."""

import os
from pathlib import Path

from mmdcore.io.folder import write_folder
from mmdcore.report.page import render
from mmdcore.results import Result


def save(result: Result, folder: str | os.PathLike[str]) -> Path:
    return write_folder(result, folder, render(result))
