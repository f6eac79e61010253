"""A file's bytes, unpacked and within the limits."""

import gzip
import hashlib
import io
import os
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmdcore.errors import InputError

MAX_BYTES = 2 * 2**30
MAX_CELLS = 250_000_000

_ARTIFACT_PAYLOAD = re.compile(r"[^/]+/data/(feature-table\.biom|taxonomy\.tsv)")


@dataclass(frozen=True)
class File:
    """`data` is what gzip or a QIIME 2 artifact holds; `sha256` is of the file as stored."""

    name: str
    data: bytes
    sha256: str

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def opened(source: Any) -> Any:
    """A path's `File`. Anything else is already in memory."""
    return _open_file(source) if isinstance(source, str | os.PathLike) else source


def _open_file(path: str | os.PathLike[str]) -> File:
    name = os.fspath(path)
    try:
        location = Path(path).expanduser()
        check_bytes(location.stat().st_size, name)
        with location.open("rb") as stream:
            stored = stream.read(MAX_BYTES + 1) if not location.is_file() else stream.read()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the path.") from error
    check_bytes(len(stored), name)
    try:
        data = _unzip(_gunzip(stored, name), name)
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name} is a truncated or damaged archive ({error}). Copy or download it again."
        ) from error
    if not data or data.isspace():
        raise InputError(f"{name} is empty. Export it again.")
    return File(name, data, hashlib.sha256(stored).hexdigest())


def check_bytes(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BYTES:,} bytes unpacked. "
            "Keep only the samples and features that you need."
        )


def check_cells(rows: int, columns: int, name: str, cost: int = 1) -> None:
    if rows * columns > MAX_CELLS // cost:
        raise InputError(
            f"{name} spans at least {rows:,} rows and {columns:,} columns, above the limit of "
            f"{MAX_CELLS // cost:,} cells. Keep only the samples and features that you need."
        )


def _gunzip(data: bytes, name: str) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    with gzip.open(io.BytesIO(data)) as stream:
        # Seeking measures the content without holding it.
        check_bytes(stream.seek(MAX_BYTES + 1), name)
    return gzip.decompress(data)


def _unzip(data: bytes, name: str) -> bytes:
    if not data.startswith(b"PK\x03\x04"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), name)
        members = archive.namelist()
        if any(member.startswith("xl/") for member in members):
            return data
        for member in members:
            if _ARTIFACT_PAYLOAD.fullmatch(member):
                return archive.read(member)
    raise InputError(
        f"{name} is a zip archive, but neither an xlsx workbook nor a QIIME 2 feature table or "
        "taxonomy. Unpack it and give the table inside."
    )
