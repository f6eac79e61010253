"""The lasso path, cross-validation and the whole screen, beside the peers."""

import warnings
from contextlib import ExitStack
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
from markdown_tables import show

import mmdcore as mmd
from mmdcore.kernels.design import make_folds
from mmdcore.pathways import debiased, prediction
from timing.data import screen_tables
from timing.harness import Setting, duration, require_agreement, timed, times

ACCURACY = 1e-5
# Each peer is timed at the loosest of its tolerances that reaches that accuracy.
TOLERANCES = {
    "glmnet": 10.0 ** -np.arange(5, 15),
    "adelie": 10.0 ** -np.arange(5, 15),
    "scikit-learn": 10.0 ** -np.arange(2, 9),
    "skglm": 10.0 ** -np.arange(2, 9),
}
# A peer that is still short of it after this many seconds is shown with a >.
PATIENCE = 2
SAMPLED = 20


def peer_path(setting: Setting, peer: str, x, y, lambdas, tolerance) -> tuple[float, np.ndarray]:
    if peer in ("glmnet", "adelie"):
        found = setting.run(peer, "path", x=x, y=y, lambdas=lambdas, tolerance=[tolerance])
        return found["seconds"][0], found["coefs"].reshape(-1, x.shape[1])
    x = np.asfortranarray(x)
    with warnings.catch_warnings(action="ignore"):
        if peer == "skglm":
            from skglm import Lasso

            model = Lasso(tol=tolerance, fit_intercept=False, max_iter=500)
            return timed(lambda: model.path(x, y, lambdas)[1].T, 3)
        from sklearn.linear_model import lasso_path

        return timed(
            lambda: lasso_path(x, y, alphas=lambdas, tol=tolerance, max_iter=10**5)[1].T, 3
        )


def objectives(x, y, lambdas, coefs) -> np.ndarray:
    return np.mean((y - coefs @ x.T) ** 2, axis=1) / 2 + lambdas * abs(coefs).sum(axis=1)


def path_row(setting: Setting, x: np.ndarray, y: np.ndarray) -> dict[str, str]:
    ours, path = timed(lambda: mmd.lasso_path(x, y), 20)
    best = objectives(x, y, path.lambdas, path.coefs)
    row, peers = {"mmdcore": duration(ours)}, []
    for peer in filter(setting.version, TOLERANCES):
        for tolerance in TOLERANCES[peer]:
            seconds, coefs = peer_path(setting, peer, x, y, path.lambdas, tolerance)
            count = len(coefs)
            excess = objectives(x, y, path.lambdas[:count], coefs) / best[:count] - 1
            require_agreement(f"{peer} found a lower objective", -excess.min(), 1e-9)
            reached = excess.max() <= ACCURACY and count == len(best)
            if reached or seconds > PATIENCE:
                break
        row[peer] = ("" if reached else "> ") + duration(seconds)
        peers.append(seconds)
    return row | ({"Lead": times(min(peers) / ours)} if peers else {})


def paths(setting: Setting) -> None:
    rows = {}
    for n, p in (347, 393), (100, 5000), (5000, 500):
        for source in setting.sources:
            x, m = source.cohort(n, p, 1)
            rows[f"{n:,} × {p:,}, {source.name}"] = path_row(
                setting, x - x.mean(axis=0), m[:, 0] - m.mean()
            )
    show("One full path of 100 penalties", pd.DataFrame(rows).T)


def cross_validation(setting: Setting) -> None:
    rows = {}
    for source in setting.sources:
        x, m = source.cohort(347, 393, 200)
        ours, fit = timed(lambda x=x, m=m: mmd.lasso_cv(x, m, n_jobs=1))
        full, _ = timed(lambda x=x, m=m: mmd.lasso_cv(x, m, full_path=True, n_jobs=1))
        rows[source.name] = {"mmdcore": duration(ours), "Full paths": duration(full)}
        if setting.version("scikit-learn"):
            theirs, chosen = timed(lambda x=x, m=m, fit=fit: scikit_learn_loop(x, m, fit), 1)
            steps = abs(np.log(chosen / fit.lambdas[:: 200 // SAMPLED])) / np.log(100) * 99
            require_agreement("LassoCV's median penalty, in steps,", np.median(steps), 0.5)
            theirs *= 200 / SAMPLED
            rows[source.name] |= {
                "`LassoCV`": duration(theirs),
                "Lead": times(theirs / ours),
                "Lead, full paths": times(theirs / full),
            }
    show("`lasso_cv` of 200 metabolites at 347 × 393", pd.DataFrame(rows).T)


def scikit_learn_loop(x, m, fit) -> np.ndarray:
    from sklearn.linear_model import LassoCV
    from sklearn.model_selection import PredefinedSplit

    folds = PredefinedSplit(fit.folds)
    with warnings.catch_warnings(action="ignore"):
        models = [
            LassoCV(alphas=fit.path_lambdas[j], cv=folds).fit(x, m[:, j])
            for j in range(0, m.shape[1], m.shape[1] // SAMPLED)
        ]
    return np.array([model.alpha_ for model in models])


def full_paths() -> ExitStack:
    stack = ExitStack()
    for module in (prediction, debiased):
        stack.enter_context(
            mock.patch.object(module, "SETTINGS", replace(module.SETTINGS, full_path=True))
        )
    return stack


def chosen_penalties(x, y, x_external, m) -> np.ndarray:
    """Of all three fits, for every metabolite that has a prediction."""
    folds = (make_folds(len(table), 5, 0, name="x") for table in (x_external, x))
    first = prediction.Design(x_external, None, next(folds), prediction.SETTINGS).validate(m)
    predicted = first.coefs @ x.T
    second = prediction.Design(x, None, next(folds), prediction.SETTINGS).debias(y, predicted)
    fits = first.fits, second.outcome_fits, second.projection_fits
    return np.array([fit["penalty"] for fit in fits])


def screen(setting: Setting) -> None:
    rows = {}
    for source in setting.sources:
        tables = tuple(map(np.ascontiguousarray, screen_tables(source)))
        ours, result = timed(lambda tables=tables: mmd.two_stage(*tables, n_jobs=1))
        early = chosen_penalties(*tables)
        with full_paths():
            full, _ = timed(lambda tables=tables: mmd.two_stage(*tables, n_jobs=1))
            same = np.isclose(early, chosen_penalties(*tables), rtol=1e-9, atol=0)
        # The later fits are comparable only where the first chose alike, and predicted something.
        same = np.r_[same[0], same[1:, same[0] & (early[2] > 0)].ravel()]
        rows[source.name] = {
            "Tested": len(result.ranked),
            "mmdcore": duration(ours),
            "Full paths": duration(full),
            "Same penalty": f"{same.mean():.1%}",
        }
        if setting.version("glmnet"):
            theirs = glmnet_screen(setting, tables, result.table)
            rows[source.name] |= {
                "glmnet": duration(theirs),
                "Lead": times(theirs / ours),
                "Lead, full paths": times(theirs / full),
            }
    show("The default screen of 400 metabolites, n = 220, N = 347, p = 393", pd.DataFrame(rows).T)


def glmnet_screen(setting: Setting, tables, table: pd.DataFrame) -> float:
    """Timed on every tenth metabolite. It skips the second stage wherever mmdcore does."""
    (x, y, x_external, m), sample = tables, table[::10]
    folds = [make_folds(len(t), 5, 0, name="x")[1:].argmax(axis=0) + 1 for t in (x, x_external)]
    tested = (sample["status"] == "ok").to_numpy()
    arrays = {"x": x, "y": y, "x_external": x_external, "m": m[:, ::10], "tested": tested}
    found = setting.run("glmnet", "screen", **arrays, folds=folds[0], external_folds=folds[1])
    ours = sample["effect_debiased"].to_numpy()[tested]
    gap = np.nanmedian(abs(found["effects"][tested] - ours)) / np.median(abs(ours))
    require_agreement("glmnet's debiased effects, relatively,", gap, 0.1)
    return found["seconds"][0] * len(table) / len(sample)


PARTS = {part.__name__: part for part in (screen, paths, cross_validation)}
