"""The folder that a result is saved in. docs/results.md specifies it."""

import csv
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from mmdcore.errors import InputError
from mmdcore.io.saved_tables import read_table, write_table
from mmdcore.results import MediationResult, PathwayResult, Result

FORMAT_VERSION = 1
RUN, REPORT = "run.json", "report.html"
_COMMON = {"table": "results.tsv", "dropped": "dropped.tsv"}
TABLES = {
    "pathways": _COMMON | {"roles": "roles.tsv"},
    "mediation": _COMMON
    | {"links": "links.tsv", "exposures": "exposure_outcome.tsv", "evidence": "evidence.tsv"},
}


def check_destination(folder: str | os.PathLike[str], analysis: str) -> None:
    """Refuse a folder that cannot be written, or in which a user's own file would be replaced."""
    folder = Path(folder)
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryDirectory(prefix=".mmdcore-", dir=nearest).cleanup()
    except OSError as error:
        raise _unwritable(folder, error) from None
    taken = [name for name in _files(analysis) if os.path.lexists(folder / name)]
    if taken and _earlier_analysis(folder) != analysis:
        raise InputError(
            f"{folder / taken[0]} exists, and is not part of an earlier {analysis} result. Move "
            "it, or choose another output folder."
        )


def write_folder(result: Result, folder: str | os.PathLike[str], page: str) -> Path:
    """Everything is written to one side first, so a failure leaves the folder as it was."""
    folder = Path(folder)
    analysis = "pathways" if isinstance(result, PathwayResult) else "mediation"
    check_destination(folder, analysis)
    try:
        folder.absolute().parent.mkdir(parents=True, exist_ok=True)
        beside = folder if folder.exists() else folder.parent
        with tempfile.TemporaryDirectory(prefix=".mmdcore-", dir=beside) as scratch:
            new = Path(scratch, "new")
            new.mkdir()
            _write_files(result, analysis, page, new)
            if folder.exists():
                _exchange(new, folder, Path(scratch))
            else:
                new.rename(folder)
    except OSError as error:
        raise _unwritable(folder, error) from None
    return folder


def load(folder: str | os.PathLike[str]) -> PathwayResult | MediationResult:
    """The result that `save` wrote to a folder."""
    path = Path(folder) / RUN
    try:
        run = json.loads(path.read_text(encoding="utf-8"))
        if run["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {run['format_version']}, from mmdcore "
                f"{run['package_version']}. Upgrade mmdcore to open it."
            )
        parts = {
            name: run[name]
            for name in ("package_version", "method", "settings", "facts", "command")
        }
        parts |= {name: tuple(run[name]) for name in ("notes", "inputs")}
        for name, file in TABLES[run["analysis"]].items():
            path = Path(folder) / file
            parts[name] = read_table(path, run["tables"][name])
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}). Give a whole folder that a run wrote."
        ) from None
    except (ValueError, KeyError, TypeError, csv.Error) as error:
        raise InputError(
            f"{path} has changed since it was saved ({error}). Restore it, or repeat the run."
        ) from None
    return PathwayResult(**parts) if run["analysis"] == "pathways" else MediationResult(**parts)


def _write_files(result: Result, analysis: str, page: str, folder: Path) -> None:
    run: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "package_version": result.package_version,
        "analysis": analysis,
    }
    for name in ("method", "command", "settings", "inputs", "facts", "notes"):
        run[name] = getattr(result, name)
    run["tables"] = {
        name: write_table(getattr(result, name), folder / file)
        for name, file in TABLES[analysis].items()
    }
    text = json.dumps(run, indent=2, ensure_ascii=False) + "\n"
    # A file name that is not UTF-8 reaches the notes as lone surrogates.
    (folder / RUN).write_text(text, encoding="utf-8", errors="backslashreplace")
    (folder / REPORT).write_text(page, encoding="utf-8", errors="replace")


def _exchange(new: Path, folder: Path, old: Path) -> None:
    """Swap the earlier result's files for the new ones, and swap them back on any failure."""
    names = sorted(path.name for path in new.iterdir())
    moves = [(folder / name, old / name) for name in names if (folder / name).is_file()]
    moves += [(new / name, folder / name) for name in names]
    try:
        for source, target in moves:
            source.replace(target)
    except BaseException:
        for source, target in reversed(moves):
            if not source.exists():
                target.replace(source)
        raise


def _files(analysis: str) -> list[str]:
    return [*TABLES[analysis].values(), RUN, REPORT]


def _earlier_analysis(folder: Path) -> str | None:
    try:
        run = json.loads((folder / RUN).read_text(encoding="utf-8"))
        return run["analysis"] if run["format_version"] <= FORMAT_VERSION else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _unwritable(folder: Path, error: OSError) -> InputError:
    return InputError(
        f"The output folder {folder} cannot be written ({error.strerror}). Choose another."
    )
