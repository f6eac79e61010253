"""What a preparation read, dropped and decided."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(eq=False)
class Record:
    """The log of one preparation.

    Attributes:
        notes: Sentences on what was understood and changed.
        inputs: The role, file name and SHA-256 checksum of each input. A table given in memory
            has neither of the last two.
        facts: What the analysis will use, in a form that JSON can hold.
    """

    notes: list[str] = field(default_factory=list)
    inputs: list[dict[str, Any]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    _dropped: list[tuple[str, str, str, str]] = field(default_factory=list, repr=False)

    def note(self, *sentences: str) -> None:
        self.notes.extend(sentence for sentence in sentences if sentence not in self.notes)

    def drop(self, kind: str, table: str, names: Iterable[str], reason: str) -> None:
        self._dropped.extend((kind, table, name, reason) for name in names)

    def drop_failed(self, kind: str, table: str, status: pd.Series) -> None:
        """Lists every name whose status is not "ok"."""
        failed = status[status != "ok"]
        self._dropped.extend((kind, table, str(name), why) for name, why in failed.items())

    def dropped(self) -> pd.DataFrame:
        """Each sample and feature that left, and why."""
        return pd.DataFrame(self._dropped, columns=["kind", "table", "name", "reason"], dtype=str)

    def losses(self, kind: str) -> str:
        """How many of a kind left for each reason, for a message."""
        counts = Counter((table, why) for k, table, _, why in self._dropped if k == kind)
        return "; ".join(f"{n:,} from {table}: {why}" for (table, why), n in counts.most_common(6))

    def describe(self) -> str:
        """What was read and understood, as `--check` prints it."""
        counts = Counter((kind, table, reason) for kind, table, _, reason in self._dropped)
        sections = {
            "Inputs": [f"{each['role']}: {each['file'] or 'in memory'}" for each in self.inputs],
            "To be analysed": [
                f"{name.replace('_', ' ')}: {_in_words(fact)}" for name, fact in self.facts.items()
            ],
            "Left out": [
                f"{count:,} × {kind} in {table}: {reason}"
                for (kind, table, reason), count in counts.items()
            ],
            "Notes": self.notes,
        }
        return "\n\n".join(
            "\n  ".join([title, *lines]) for title, lines in sections.items() if lines
        )


def _in_words(fact: Any) -> str:
    if isinstance(fact, dict):
        parts = (f"{key} {_in_words(value)}" for key, value in fact.items() if value is not None)
        return f"({'; '.join(parts).replace('abundance_', 'abundance ')})"
    if isinstance(fact, list):
        return ", ".join(map(_in_words, fact)) or "none"
    return "none" if fact is None else str(fact)
