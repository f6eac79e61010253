"""The settings that the pathway tests share."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

from mmdcore.errors import InputError
from mmdcore.kernels.checks import as_count, as_fraction

STABILITY = ("hits", "all", "none")


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """Checked when made. `two_stage` documents the fields."""

    folds: int = 5
    seed: int = 0
    level: float = 0.05
    threshold: float | None = None
    stability: Any = "hits"
    resamples: int = 50

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            "folds": as_count(self.folds, "folds", least=2),
            "seed": as_count(self.seed, "seed", least=0),
            "level": as_fraction(self.level, "level"),
            "resamples": as_count(self.resamples, "resamples", least=1),
        }
        if self.threshold is not None:
            if not isinstance(self.threshold, Real) or not float(self.threshold) >= 0:
                raise InputError(f"threshold is {self.threshold!r}. Pass 0 or more, or None.")
            checked["threshold"] = float(self.threshold)
        if isinstance(self.stability, str) or not isinstance(self.stability, Iterable):
            if self.stability not in STABILITY:
                raise InputError(
                    f"stability is {self.stability!r}. Pass one of {', '.join(STABILITY)}, or a "
                    "list of metabolites."
                )
        else:
            checked["stability"] = list(self.stability)
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def as_dict(self) -> dict[str, Any]:
        listed = isinstance(self.stability, list)
        stability = [str(name) for name in self.stability] if listed else self.stability
        return asdict(self) | {"stability": stability}


def block_size(*cells: int) -> int:
    """Metabolites in a block, for designs with these numbers of cells: about 0.1 s of work."""
    return int(min(max(4e6 // sum(cells), 1), 32))
