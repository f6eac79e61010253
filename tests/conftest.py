import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def outside_data(variable, what):
    folder = os.environ.get(variable)
    if not folder:
        pytest.skip(f"{what} are not part of the project; set {variable} to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def cohorts():
    return outside_data("MMDCORE_COHORTS", "real cohorts")


@pytest.fixture(scope="session")
def formats():
    return outside_data("MMDCORE_FORMATS", "other tools' files")
