"""Findings as labelled tables."""

from typing import Any

import numpy as np
import pandas as pd

from mmdcore.kernels.checks import Floats, Indices
from mmdcore.kernels.parallel import block_slices
from mmdcore.mediation.features import Features, covariate_basis
from mmdcore.mediation.findings import Findings
from mmdcore.mediation.shapes import Words, carriers, directions, padded
from mmdcore.mediation.study import Study

MOST_EVIDENCE = 24
_NAMED_LINKS = 5


class Tables:
    def __init__(self, study: Study, findings: Findings) -> None:
        self.study, self.findings, model = study, findings, findings.model
        given = map(Features.of, (study.x, study.m, study.y))
        self.x, self.m, self.y = (model.x, model.m, model.y) if model else given
        self.base = covariate_basis(study.covariates, self.y)[None]
        self.exposure_names = np.array([str(name) for name in study.exposures.tolist()], object)
        self.taxon_names = np.array([str(name) for name in study.taxa.tolist()], object)

    def taxa(self) -> pd.DataFrame:
        found, top = self.findings, self.findings.top
        shapes = np.hstack([self._shapes(block) for block in self._blocks(len(self.m))])
        linked: list[list[str]] = [[] for _ in range(len(self.m))]
        for link in self._link_order():
            linked[found.links.taxa[link]].append(self.exposure_names[found.links.exposures[link]])
        columns = {
            "p_exposure": top.p_values,
            "p_outcome": found.p_outcome,
            "p_value": found.p_values,
            "q_value": found.q_values,
            "top_exposure": self.exposure_names[top.exposures],
            "linked_exposures": [_listed(names) for names in linked],
            "information_exposure": top.information,
            "information_outcome": found.information_outcome,
            "direction_exposure": self._link_directions(top.taxa, top.exposures),
            "direction_outcome": shapes[0],
            "carrier": shapes[1],
            "carrier_exposure": shapes[2],
            "prevalence": (self.m.values != 0).mean(axis=1),
            "adjusted_for": self._adjusted_for(),
        }
        return for_all(pd.DataFrame(columns, self.study.taxa), self.study.taxon_status, "taxon")

    def links(self) -> pd.DataFrame:
        links, order = self.findings.links, self._link_order()
        taxa, exposures = links.taxa[order], links.exposures[order]
        columns = {
            "taxon": self.study.taxa.to_flat_index()[taxa],
            "exposure": self.study.exposures.to_flat_index()[exposures],
            "p_value": links.p_values[order],
            "information": links.information[order],
            "direction": self._link_directions(taxa, exposures),
        }
        return pd.DataFrame(columns)

    def exposures(self) -> pd.DataFrame:
        found = self.findings
        shapes = [directions(self.x[b], self.y, self.base) for b in self._blocks(len(self.x))]
        columns = {
            "p_value": found.p_total,
            "q_value": found.adjust(found.p_total),
            "information": found.information_total,
            "direction": np.concatenate(shapes),
        }
        table = pd.DataFrame(columns, self.study.exposures)
        return for_all(table, self.study.exposure_status, "exposure")

    def evidence(self, level: float) -> pd.DataFrame:
        """Each hit's rows are sorted by value, so that their order identifies nobody."""
        study, found = self.study, self.findings
        hits = np.flatnonzero(found.q_values <= level)
        hits = hits[found.p_values[hits].argsort(kind="stable")][:MOST_EVIDENCE]
        tops = found.top.exposures[hits]
        x, m = self.x.values[tops], self.m.values[hits]
        y = np.broadcast_to(self.y.values, m.shape)
        order = np.lexsort((y, x, m))
        x, m, y = (np.take_along_axis(values, order, 1) for values in (x, m, y))
        classes = np.empty(x.shape, object)
        for row, name in enumerate(study.exposures[tops]):
            classes[row] = _labels(x[row], study.exposure_classes.get(name))
        columns = {
            "taxon": study.taxa.to_flat_index()[hits].repeat(study.samples),
            "exposure": study.exposures.to_flat_index()[tops].repeat(study.samples),
            "exposure_value": x.ravel(),
            "exposure_class": classes.ravel().astype(str),
            "abundance": m.ravel(),
            "outcome_value": y.ravel(),
            "outcome_class": _labels(y.ravel(), study.outcome_classes),
        }
        return pd.DataFrame(columns)

    def _blocks(self, count: int) -> list[slice]:
        return block_slices(count, max(2**16 // self.study.samples, 1))

    def _link_order(self) -> Indices:
        links = self.findings.links
        return np.lexsort((-links.information, links.p_values, links.taxa))

    def _link_directions(self, taxa: Indices, exposures: Indices) -> Words:
        blocks = self._blocks(len(taxa))
        words = [directions(self.x[exposures[b]], self.m[taxa[b]], self.base) for b in blocks]
        return np.concatenate([np.array([], str), *words])

    def _shapes(self, taxa: slice) -> Words:
        model, m, tops = self.findings.model, self.m[taxa], self.findings.top.exposures[taxa]
        bases = padded(model.bases(taxa)) if model else self.base
        outcome = padded([self.y.responses(0)])
        return np.stack(
            [
                directions(m, self.y, bases),
                carriers(m, outcome, bases),
                carriers(m, padded([self.x.responses(i) for i in tops]), self.base),
            ]
        )

    def _adjusted_for(self) -> list[str]:
        model = self.findings.model
        if model is None:
            return [""] * len(self.m)
        return [
            "; ".join(
                [self.exposure_names[i] for i in model.shared + own]
                + [self.taxon_names[rival] for rival in model.rivals if rival != taxon]
            )
            for taxon, own in enumerate(model.own)
        ]


def for_all(table: pd.DataFrame, status: pd.Series, kind: str) -> pd.DataFrame:
    """A row for every name in `status`. Those not analysed hold NaN, or empty text."""
    if not table.index.equals(status.index):
        words = table.select_dtypes(exclude="number").columns
        table = table.reindex(status.index).fillna(dict.fromkeys(words, ""))
    table["status"] = status.to_numpy(str)
    return table.set_axis(table.index.to_flat_index().rename(kind))


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMED_LINKS
    return "; ".join(names[:_NAMED_LINKS]) + (f"; and {more} more" if more > 0 else "")


def _labels(codes: Floats, classes: pd.Index | None) -> Any:
    if classes is None:
        return np.full(len(codes), "")
    return np.array([str(label) for label in classes])[codes.astype(np.intp)]
