from pathlib import Path

import pytest

import mmdcore as mmd


@pytest.fixture(scope="session")
def library():
    try:
        return Path(mmd.get_library_dir(), "libmmdcore.so")
    except mmd.InputError:
        pytest.skip("the C library is built on Linux only, and not under sanitizers")
