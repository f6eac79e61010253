"""Data flows one way: each part imports only from those before it."""

import ast
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src" / "mmdcore"
LAYERS = [
    *("errors", "kernels", "results", "io", "prepare", "pathways", "mediation", "simulate"),
    *("report", "cli"),
]
# `Result.save` writes the report too, and imports it when it is called.
ALLOWED = {("results", "report")}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_part_imports_a_later_one():
    backward = set()
    for path in SOURCE.rglob("*.py"):
        part = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        if not part.startswith("__"):
            used = {name.split(".")[1] for name in imported(path) if name.startswith("mmdcore")}
            backward |= {
                (part, other) for other in used if LAYERS.index(other) > LAYERS.index(part)
            }
    assert backward == ALLOWED


def test_importing_the_package_loads_no_slow_library():
    script = "import sys, mmdcore; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"matplotlib", "scipy.stats", "scipy.special", "joblib", "biom"} & set(loaded)
