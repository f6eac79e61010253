"""The other tests use the best instruction set. These run them again on each lesser one."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

import mmdcore as mmd

SETS = ["baseline", "avx2", "avx512"]
TESTS = Path(__file__).parents[1]


def python(*arguments, cap):
    environment = os.environ | {"MMDCORE_ISA": cap}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )


def chosen(cap):
    return python("-c", "import mmdcore; print(mmdcore.instruction_set())", cap=cap).stdout.strip()


@pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="reads an x86 /proc/cpuinfo"
)
def test_the_best_set_of_the_processor_is_chosen():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    assert chosen("") == SETS[({"avx2", "fma"} <= flags) + ({"avx512f", "avx512dq"} <= flags)]


@pytest.mark.parametrize("name", SETS[: SETS.index(mmd.instruction_set())])
def test_the_kernels_pass_on_a_lesser_set(name):
    assert chosen(name) == name
    files = ["kernels", "pathways/test_guarded.py", "mediation/test_published.py"]
    options = "-q", "-x", "-p", "no:cacheprovider", "--capture=sys", "--ignore", __file__
    done = python("-m", "pytest", *options, *(str(TESTS / file) for file in files), cap=name)
    assert done.returncode == 0, done.stdout + done.stderr
