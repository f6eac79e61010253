import pytest


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Writes text or bytes to a file whose name shows nothing of its format."""
    path = tmp_path_factory.mktemp("io") / "table.dat"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
