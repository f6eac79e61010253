"""The command or call that repeats a run."""

import re
import shlex

from mmdcore.prepare.options import IN_MEMORY
from mmdcore.results import PathwayResult, Result

_STATISTICS = {
    "two-stage": ("two_stage", "x, y, x_external, m_external"),
    "target-only": ("target_only", "x, y, m"),
    "splitting": ("sample_splitting", "x, y, m"),
}
_TABLES = ("microbes", "metabolites", "metadata")


def one_option_a_line(command: str) -> str:
    words = map(shlex.quote, shlex.split(command))
    return " ".join(f"\\\n    {word}" if word.startswith("--") else word for word in words)


def repeat_in_python(result: Result) -> str:
    """Tables that were given in memory appear as names."""
    settings = {k: v for k, v in result.settings.items() if v not in (None, [], {})}
    tables = {
        i["role"]: repr(i["file"]) if i["file"] else _variable(i["role"]) for i in result.inputs
    }
    if not tables:
        function, given = _STATISTICS.get(result.method, ("npem", "exposures, mediators, outcome"))
        optional = ["covariates"] * bool(result.facts["covariates"])
        optional += result.facts.get("optional_inputs", [])
        arguments = [given, *(f"{name}={name}" for name in optional)]
    elif isinstance(result, PathwayResult):
        function, arguments = "find_pathways", [_cohort(tables, None)]
        names = [role.removesuffix("_microbes") for role in tables if role.endswith("_microbes")]
        if names:
            arguments.append(f"[{', '.join(_cohort(tables, name) for name in names)}]")
    else:
        exposures = tables.get("exposures") or repr(settings.pop("exposures"))
        function, arguments = "find_mediators", [exposures, tables["mediators"], tables["metadata"]]
    arguments += [f"{k}={v!r}".replace(repr(IN_MEMORY), k) for k, v in settings.items()]
    return f"mmd.{function}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def _variable(role: str) -> str:
    return re.sub(r"\W|^(?=\d)", "_", role)


def _cohort(tables: dict[str, str], name: str | None) -> str:
    prefix = "" if name is None else f"{name}_"
    parts = [tables.get(prefix + table, "None") for table in _TABLES]
    if prefix + "taxonomy" in tables:
        parts.append(f"taxonomy={tables[prefix + 'taxonomy']}")
    if name is not None:
        parts.append(f"name={name!r}")
    return f"mmd.Cohort({', '.join(parts)})"
