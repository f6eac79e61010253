"""Files to labelled tables."""

from mmdcore.io.metadata import read_metadata
from mmdcore.io.reading import read_table
from mmdcore.io.taxonomy import read_taxonomy

__all__ = ["read_metadata", "read_table", "read_taxonomy"]
