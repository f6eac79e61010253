"""Speed beside the fastest peers, as the Markdown tables of docs/performance.md.

Run `python bench/speed.py [--microbes FILE --metabolites FILE] [PART ...]` on an idle machine.
Every part runs on Gaussian data, and also on your tables if you give them. A peer that is absent is
skipped by name, and an answer that disagrees with a peer's ends the run.
"""

import argparse
import os
import shutil
import sys

# Before any library loads: one thread for everything, the peers' processes included.
for variable in ("OPENBLAS", "OMP", "MKL", "NUMBA"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"


def main() -> None:
    from timing import information, lasso, mediation, scaling
    from timing.data import Gaussian, Real
    from timing.harness import Setting, describe_machine

    parts = lasso.PARTS | information.PARTS | mediation.PARTS | scaling.PARTS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"among {', '.join(parts)}")
    parser.add_argument("--microbes", metavar="FILE", help="a table of counts or proportions")
    parser.add_argument("--metabolites", metavar="FILE", help="the same samples' metabolites")
    parser.add_argument("--rscript", default=shutil.which("Rscript"), help="with glmnet and np")
    parser.add_argument("--adelie-python", default=sys.executable, help="a Python with adelie")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    if bool(given.microbes) != bool(given.metabolites):
        parser.error("give --microbes and --metabolites together")
    sources = [Gaussian(), *([Real(given.microbes, given.metabolites)] if given.microbes else [])]
    setting = Setting(sources, given.rscript, given.adelie_python)
    print(describe_machine(setting), end="\n\n", flush=True)
    for part in given.parts or parts:
        parts[part](setting)


if __name__ == "__main__":
    main()
