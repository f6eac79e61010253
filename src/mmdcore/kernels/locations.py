"""Where an installed package keeps the C header and library."""

from importlib.resources import files
from pathlib import Path

from mmdcore.errors import InputError


def get_include() -> str:
    """The folder that holds `mmdcore.h`."""
    return str(_installed("include", "mmdcore.h").parent)


def get_library_dir() -> str:
    """The folder that holds `libmmdcore.so`, which is built on Linux only."""
    return str(_installed("lib", "libmmdcore.so").parent)


def get_pkgconfig_dir() -> str:
    return str(_installed("lib", "pkgconfig", "mmdcore.pc").parent)


def _installed(*parts: str) -> Path:
    # An editable install maps each file to its own place, so folders are found through files.
    try:
        path = Path(str(files("mmdcore").joinpath("/".join(parts))))
    except KeyError:
        path = Path()
    if not path.is_file():
        raise InputError(f"This build has no {parts[-1]}. The C library is built on Linux only.")
    return path
