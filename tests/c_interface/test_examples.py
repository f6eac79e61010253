import io
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mmdcore as mmd

EXAMPLES = Path(__file__).parents[2] / "examples"


def output(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    return subprocess.check_output([*map(str, command)], text=True, **options)


def config(*flags):
    return output(sys.executable, "-m", "mmdcore", "config", *flags).strip()


@pytest.fixture
def installed():
    if Path(mmd.get_include()).parent != Path(mmd.__file__).parent:
        pytest.skip("an editable install does not lay its files out as a wheel does")


def test_the_c_example_gives_pythons_bits_on_any_number_of_threads(library, tmp_path):
    flags = shlex.split(config("--cflags", "--libs"))
    strict = "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"
    output("cc", EXAMPLES / "c/screen.c", *flags, *strict, "-pthread", "-o", tmp_path / "screen")
    printed = output(tmp_path / "screen", 1)
    assert output(tmp_path / "screen", 8) == output(tmp_path / "screen", 3) == printed

    state, draws = 1, []
    for _ in range(120 * 77):
        state = (state * 1664525 + 1013904223) % 2**32
        draws.append((state >> 16) / 32768 - 1)
    x, x_external, delta, noise = np.split(np.reshape(draws, (120, 77)), [30, 60, 76], axis=1)
    m, y = x_external[:, :16] + x_external[:, 1:17] + delta, x[:, 0] + x[:, 1] + noise[:, 0]
    table = mmd.two_stage(x, y, x_external, m, repeats=1).table
    information = np.diag(mmd.mutual_information(m, x_external))
    expected = np.column_stack([table["effect_debiased"], table["p_debiased"], information])
    assert np.loadtxt(io.StringIO(printed), skiprows=1).tolist() == expected.tolist()


def test_the_cpp_example_builds_with_cmake_and_finds_the_coefficients(library, installed, tmp_path):
    for tool in ("pkg-config", "c++", "make"):
        output(tool, "--version")
    environment = os.environ | {"PKG_CONFIG_PATH": config("--pkgconfigdir")}
    output("cmake", "-S", EXAMPLES / "cpp", "-B", tmp_path, env=environment)
    output("cmake", "--build", tmp_path)
    last = np.loadtxt(io.StringIO(output(tmp_path / "path")))[-1]
    np.testing.assert_allclose(last[1:], [1, 2, 0, -1, 0], atol=1e-3)


def test_the_cython_example_cimports_the_kernels(installed, tmp_path):
    folder = shutil.copytree(EXAMPLES / "cython", tmp_path / "cython")
    output(sys.executable, "setup.py", "-q", "build_ext", "--inplace", cwd=folder)
    x = np.random.default_rng(0).normal(size=(60, 9))
    np.save(folder / "x.npy", x)
    script = (
        "import numpy, skill; x = numpy.load('x.npy'); print(skill.out_of_fold_r2(x, x[:, 0] ** 3))"
    )
    assert (
        float(output(sys.executable, "-c", script, cwd=folder))
        == mmd.lasso_cv(x, x[:, 0] ** 3).r2[0]
    )


def test_the_ctypes_example_gives_pythons_bits(library):
    names = runpy.run_path(str(EXAMPLES / "ctypes/information.py"))
    np.testing.assert_array_equal(
        names["information"], mmd.mutual_information(names["a"], names["b"])
    )


def test_the_library_exports_the_header_and_nothing_else(library):
    header = Path(mmd.get_include(), "mmdcore.h").read_text(encoding="utf-8")
    exported = output("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    assert set(exported) == set(re.findall(r"^MMD_API .*?(mmd_\w+)\(", header, re.M))


def test_the_library_needs_no_python_and_cannot_print_or_abort(library):
    assert "python" not in output("ldd", library).lower()
    symbols = output("nm", library)
    assert "mmd_lasso_cv" in symbols
    assert not re.search(r" U (_?Py|abort|exit|puts|\w*printf|f?write)", symbols)
    # Module-level Cython state is never initialised without Python, so none may be linked in.
    assert not re.search(r" b __pyx", symbols, re.I)
