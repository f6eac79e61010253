"""The C functions, called as C calls them, through the pointers that Cython modules import."""

import ctypes
import subprocess
import sys
from ctypes import c_double, c_int, c_ssize_t, c_uint64, c_void_p

import numpy as np
import pytest

import mmdcore as mmd
from mmdcore import capi
from mmdcore.kernels._lasso import DEBIASED, FIT

OK, NULL_POINTER, BAD_SIZE, BAD_OPTION, NOT_FINITE, NO_MEMORY = range(6)
N, P, K = 40, 7, 3


def struct(**fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


Cohort = struct(n=c_ssize_t, x=c_void_p, response=c_void_p)
Columns = struct(values=c_void_p, count=c_ssize_t, kinds=c_void_p, bandwidths=c_void_p)
Options = struct(
    **{"n_lambdas": c_ssize_t, "min_ratio": c_double, "lambdas": c_void_p, "covariates": c_void_p},
    **{"n_covariates": c_ssize_t, "standardise": c_int, "tolerance": c_double},
    **{"max_sweeps": c_ssize_t, "folds": c_ssize_t, "repeats": c_ssize_t, "seed": c_uint64},
    **{"groups": c_void_p, "full_path": c_int},
)


def function(name, returns, *takes):
    capsule = capi.__pyx_capi__[name]
    label = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
        ("PyCapsule_GetName", ctypes.pythonapi)
    )
    pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.CFUNCTYPE(returns, *takes)(pointer(capsule, label(capsule)))


def address(array):
    return None if array is None else array.ctypes.data


def valid_arguments(name):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(N, P))
    y = x[:, :K] + x[:, 1 : K + 1] + rng.normal(size=(N, K))
    fits, rows = np.zeros(K, FIT), np.zeros((K, P))
    inputs = {"n": N, "p": P, "x": x}
    return (
        inputs
        | {
            "lasso_path": {
                **{"y": y[:, 0].copy(), "lambdas": np.zeros(100), "out": np.zeros((100, P))},
                **{"fixed": np.zeros(100), "converged": np.zeros(100, np.intc)},
            },
            "lasso_cv": {"k": K, "y": y, "fits": fits, "out": rows, "fixed": np.zeros(K)},
            "two_stage": {
                **{"k": K, "y": y, "outcome": x[:, 1] + rng.normal(size=N), "fits": fits},
                **{"out": np.zeros(K, DEBIASED), "gamma": rows, "beta": rows.copy()},
            },
            "bandwidths": {"out": np.zeros(P)},
            "mutual_information": {"k": K, "y": y, "out": np.zeros((P, K))},
            "joint_mutual_information": {"k": K, "y": y, "out": np.zeros(())},
        }[name]
    )


def call(name, given, **settings):
    options = function("lasso_defaults", Options)()
    for field, value in settings.items():
        setattr(options, field, address(value) if isinstance(value, np.ndarray) else value)
    v = {
        key: value if isinstance(value, int) else c_void_p(address(value))
        for key, value in given.items()
    }
    v |= {key: c_ssize_t(v[key]) for key in "npk" if key in v}
    v |= {
        "options": ctypes.pointer(options),
        "a": ctypes.pointer(Columns(v["x"], v["p"])),
        "0": c_int(0),
    }
    if "k" in v:
        v |= {
            "b": ctypes.pointer(Columns(v["y"], v["k"])),
            "external": Cohort(v["n"], v["x"], v["y"]),
        }
        v |= {"target": Cohort(v["n"], v["x"], v.get("outcome"))}
    arguments = [v[key] for key in SIGNATURES[name].split()]
    return function(name, c_int, *map(type, arguments))(*arguments)


SIGNATURES = {
    "lasso_path": "n p x y options lambdas out fixed converged",
    "lasso_cv": "n p k x y options fits out fixed",
    "two_stage": "p k target external options fits out gamma beta",
    "bandwidths": "n a 0 out",
    "mutual_information": "n a b out",
    "joint_mutual_information": "n a b out",
}
IN_PYTHON = {
    "lasso_path": lambda x, y, **_: mmd.lasso_path(x, y).coefs,
    "lasso_cv": lambda x, y, **_: mmd.lasso_cv(x, y).coefs,
    "two_stage": lambda x, y, outcome, **_: mmd.two_stage(x, outcome, x, y, repeats=1).table[
        "p_debiased"
    ],
    "bandwidths": lambda x, **_: mmd.bandwidths(x),
    "mutual_information": lambda x, y, **_: mmd.mutual_information(x, y),
    "joint_mutual_information": lambda x, y, **_: mmd.joint_mutual_information(x, y),
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_c_and_python_give_the_same_bits(name):
    given = valid_arguments(name)
    assert call(name, given) == OK
    found = given["out"]["p_value"] if name == "two_stage" else given["out"]
    np.testing.assert_array_equal(found, IN_PYTHON[name](**given))


@pytest.mark.parametrize("name", SIGNATURES)
def test_each_bad_argument_returns_its_status(name):
    given = valid_arguments(name)
    for key, value in given.items():
        if isinstance(value, int):
            for size in (0, -1, 2**40, 2**63 - 1):
                assert call(name, given | {key: size}) == BAD_SIZE, (key, size)
        else:
            assert call(name, given | {key: None}) == NULL_POINTER, key
    for key in {"x", "y", "outcome"} & set(given):
        for bad in (np.nan, -np.inf):
            spoilt = given[key].copy()
            spoilt.flat[-1] = bad
            assert call(name, given | {key: spoilt}) == NOT_FINITE, key
    assert call(name, given | {"n": 2**31 - 1, "p": 2**31 - 1}) == BAD_SIZE


@pytest.mark.parametrize(
    "settings",
    [
        {"n_lambdas": 0},
        {"min_ratio": 2.0},
        {"tolerance": np.nan},
        {"max_sweeps": 0},
        {"folds": 1},
        {"folds": N + 1},
        {"repeats": 0},
        {"repeats": 2**62},
        {"n_covariates": -1},
        {"groups": np.full(N, N)},
        {"lambdas": np.arange(100.0)},
    ],
    ids=str,
)
def test_each_bad_option_is_refused(settings):
    assert call("lasso_cv", valid_arguments("lasso_cv"), **settings) in (BAD_OPTION, BAD_SIZE)


def test_each_status_has_its_own_message():
    message = function("status_message", ctypes.c_char_p, c_int)
    assert len({message(status) for status in range(7)}) == 7
    assert function("version", ctypes.c_char_p)().decode() == mmd.__version__


def test_a_failed_allocation_returns_a_status(library):
    script = f"""
import resource, runpy, psutil
test = runpy.run_path({__file__!r})
given = test["valid_arguments"]("lasso_cv")
limit = psutil.Process().memory_info().vms + 2**26
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
print(test["call"]("lasso_cv", given, repeats=10_000), test["call"]("lasso_cv", given))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == [str(NO_MEMORY), str(OK)]
