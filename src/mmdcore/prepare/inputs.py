"""Reading each table by its role, on the record."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from mmdcore.errors import InputError
from mmdcore.io.files import File, opened
from mmdcore.io.metadata import Sheet, load_sheet
from mmdcore.io.names import examples
from mmdcore.io.reading import load_table
from mmdcore.io.table import ReadOptions, Table
from mmdcore.io.taxonomy import taxonomy_map
from mmdcore.prepare.options import Options
from mmdcore.prepare.record import Record


@dataclass(frozen=True, eq=False)
class Inputs:
    """Reads one cohort's tables. `cohort` names an external one, and is None for the target."""

    options: Options
    record: Record
    cohort: str | None = None

    def of(self, cohort: str) -> "Inputs":
        return replace(self, cohort=cohort)

    def role(self, table: str) -> str:
        return f"{self.cohort}_{table}" if self.cohort else table

    def table(self, source: Any, table: str) -> Table:
        return load_table(self.open(source, table), self._described(table), self._reading(table))

    def sheet(self, source: Any, table: str = "metadata") -> Sheet:
        return load_sheet(self.open(source, table), self._described(table), self._reading(table))

    def taxonomy(self, source: Any) -> dict[str, str] | None:
        if source is None:
            return None
        return taxonomy_map(self.open(source, "taxonomy"), self._reading("taxonomy").sheet)

    def open(self, source: Any, table: str) -> Any:
        source = opened(source)
        name, sha256 = (source.name, source.sha256) if isinstance(source, File) else (None, None)
        self.record.inputs.append({"role": self.role(table), "file": name, "sha256": sha256})
        return source

    def is_transformed(self, table: str) -> bool | None:
        """What the user declared, if anything."""
        for role in self._roles(table):
            if role in (*self.options.transformed, *self.options.untransformed):
                return role in self.options.transformed
        return None

    def check_roles(self, roles: Iterable[str]) -> None:
        """Refuses a setting for a table that the run does not have."""
        known, options = list(dict.fromkeys(roles)), self.options
        for role in (*options.transformed, *options.untransformed, *(options.sheets or {})):
            if role not in known:
                raise InputError(f"There is no table '{role}'. Choose among {examples(known, 20)}.")

    def _roles(self, table: str) -> list[str]:
        return [self.role(table), f"external_{table}"] if self.cohort else [table]

    def _described(self, table: str) -> str:
        return f"the {self.role(table).replace('_', ' ')} table"

    def _reading(self, table: str) -> ReadOptions:
        sheets = self.options.sheets or {}
        return ReadOptions(
            sheet=next((sheets[role] for role in self._roles(table) if role in sheets), None),
            mothur_label=self.options.mothur_label,
            decimal=self.options.decimal,
            missing=tuple(self.options.missing),
        )
