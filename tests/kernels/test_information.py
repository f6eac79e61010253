import ctypes
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from mmdcore import InputError
from mmdcore.kernels import _information, information
from mmdcore.kernels.information import bandwidths, joint_mutual_information, mutual_information

REFERENCE = Path(__file__).parents[1] / "reference"


def read(name):
    return pd.read_csv(REFERENCE / f"{name}.tsv", sep="\t")


@pytest.fixture(scope="module")
def small():
    table = pd.concat([read("small_X"), read("small_M"), read("small_Y")], axis=1)
    return table.assign(
        y_bin=table.y_bin.astype("category"),
        y_ord=pd.Categorical(table.y_ord, ordered=True),
        M2_present_factor=table.M2 > 0,
        M2_present_numeric=1 + (table.M2 > 0),
    )


def silverman(v, d=1):
    if np.ptp(v) == 0:
        return 0
    spreads = v.std(ddof=1), stats.iqr(v, scale="normal"), 1.4826 * stats.median_abs_deviation(v)
    return 1.059224 * min(s for s in spreads if s > 0) * len(v) ** (-1 / (4 + d))


def gaussian(v, h=None):
    return np.exp(-(((v[:, None] - v) / (h or silverman(v) or 1)) ** 2) / 2)


def brute_force(ka, kb):
    return np.mean(np.log(len(ka) * (ka * kb).sum(1) / (ka.sum(1) * kb.sum(1))))


def test_bandwidths_match_r(small):
    expected = read("small_bandwidths_all_R")
    assert_allclose(bandwidths(small)[expected.variable], expected.bandwidth, rtol=1e-12)
    for name, rows in read("small_bandwidths_R").groupby("variable"):
        assert_allclose(bandwidths(small[name.split("+")], jointly=True), rows.bandwidth, 1e-12)


def test_information_matches_r_for_every_pairing_of_types(small):
    pairs = mutual_information(small, small)
    for a, b, expected in read("small_mi_R").itertuples(index=False):
        joint = joint_mutual_information(small[a.split("+")], small[b.split("+")])
        assert joint == pytest.approx(expected, abs=1e-12)
        if "+" not in a + b:
            assert pairs.loc[a, b] == pytest.approx(expected, abs=1e-12)


@given(
    n=st.sampled_from([1, 2, 3, 7, 8, 9, 33, 150]),
    columns=st.tuples(*[st.sampled_from([1, 2, 7, 9, 25])] * 2),
    decimals=st.sampled_from([0, 1, 8]),
    scale=st.sampled_from([1, 2.0**-1000, 2.0**1000]),
    seed=st.integers(0, 99),
)
def test_awkward_shapes_ties_and_scales(n, columns, decimals, scale, seed):
    rng = np.random.default_rng(seed)
    a, b = (rng.normal(size=(n, count)).round(decimals) for count in columns)
    left, right = [gaussian(v) for v in a.T], [gaussian(v) for v in b.T]
    expected = [[brute_force(ka, kb) for kb in right] for ka in left]
    assert_allclose(bandwidths(a * scale) / scale, [silverman(v) for v in a.T], rtol=1e-11)
    assert_allclose(mutual_information(a * scale, b), expected, atol=1e-11)
    sides = ([gaussian(v, silverman(v, side.shape[1])) for v in side.T] for side in (a, b))
    together = brute_force(*(np.prod(kernels, axis=0) for kernels in sides))
    assert joint_mutual_information(a * scale, b) == pytest.approx(together, abs=1e-11)


def test_any_array_layout_gives_the_same_bits():
    a = np.random.default_rng(0).integers(0, 50, (31, 5))
    expected = mutual_information(a.astype(float), a.astype(float))
    frozen = a.astype(float)
    frozen.flags.writeable = False
    strided = np.repeat(a, 2, axis=1).astype(float)[:, ::2]
    for same in (a, a.astype(np.float32), np.asfortranarray(a), frozen, strided, a.tolist()):
        assert_array_equal(mutual_information(same, same), expected)


def test_bits_depend_on_neither_the_other_columns_nor_the_threads():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(21, 500)), rng.normal(size=(21, 990))
    whole = mutual_information(a, b, n_jobs=1)
    assert_array_equal(mutual_information(a, b, n_jobs=3), whole)
    assert_array_equal(mutual_information(b[:, -3:], a[:, 7:]).T, whole[7:, -3:])
    mixed = pd.DataFrame({"number": a[:, 0], "label": a[:, 1] > 0})
    assert_array_equal(mutual_information(mixed, b).loc["number"], whole[0])


def test_splitting_a_long_study_by_samples_keeps_the_bits(monkeypatch):
    a, b = np.random.default_rng(0).normal(size=(2, 300, 30))
    whole = mutual_information(a, b)
    monkeypatch.setattr(information, "_PRODUCTS_IN_BLOCK", 1000)
    assert_array_equal(mutual_information(a, b, n_jobs=2), whole)
    assert whole[3, 4] == pytest.approx(
        brute_force(gaussian(a[:, 3]), gaussian(b[:, 4])), abs=1e-13
    )


def test_a_matrix_that_cannot_fit_is_refused():
    wide = np.broadcast_to(np.arange(2.0)[:, None], (2, 2_000_000))
    with pytest.raises(InputError, match="GB of memory"):
        mutual_information(wide, wide)


def test_given_bandwidths_smooth_each_kind():
    rng = np.random.default_rng(1)
    codes, v = rng.integers(0, 4, 40), rng.normal(size=40)
    gap = abs(codes[:, None] - codes)
    kernels = [
        gaussian(v, 0.5),
        np.where(gap == 0, 1 - 0.3, 0.3 / 3),
        np.where(gap == 0, 1 - 0.4, 0.5 * (1 - 0.4) * 0.4**gap),
    ]
    a = pd.DataFrame({"v": v, "u": pd.Categorical(codes), "o": pd.Categorical(codes, ordered=True)})
    b, widths = v + codes, ([0.5, 0.3, 0.4], None)
    expected = [brute_force(kernel, gaussian(b)) for kernel in kernels]
    assert_allclose(mutual_information(a, b, bandwidths=widths)[0], expected, atol=1e-13)
    together = brute_force(np.prod(kernels, axis=0), gaussian(b))
    assert joint_mutual_information(a, b, bandwidths=widths) == pytest.approx(together, abs=1e-13)


def test_rows_are_joined_by_label_and_can_be_selected(small):
    a, b = small[["X1", "y_fac"]], small[["M1"]]
    assert mutual_information(a, b[::-1]).equals(mutual_information(a, b))
    present = small.M1 > 0
    chosen = mutual_information(a, b.where(b > 0), rows=present[::-1])
    assert chosen.equals(mutual_information(a[present], b[present]))


def test_a_constant_column_carries_nothing():
    assert not mutual_information(np.full(30, 0.1), np.arange(60.0).reshape(30, 2)).any()


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        ([1, np.nan, 3], {}, "nan at row 1"),
        (pd.Series(["x", None, "y"], name="arm"), {}, "column 'arm'"),
        ([1, 2], {}, "2 rows"),
        ([], {}, "shape"),
        (np.ones((3, 1, 1)), {}, "shape"),
        ([1, 2, 3], {"bandwidths": 0.5}, "pair"),
        ([1, 2, 3], {"bandwidths": ([1, 2], None)}, "2 bandwidths"),
        ([1, 2, 3], {"bandwidths": (-1, None)}, "from 0"),
        (["x", "y", "y"], {"bandwidths": (0.6, None)}, "from 0 to 0.5"),
        ([1, 2, 3], {"rows": [0, 1]}, "boolean"),
        ([1, np.inf, 3], {"rows": [True, True, False]}, "infinity"),
    ],
)
def test_bad_input_names_its_cause(a, options, message):
    with pytest.raises(InputError, match=message):
        mutual_information(a, [1.0, 2.0, 4.0], **options)


class Columns(ctypes.Structure):
    _fields_ = (
        ("values", ctypes.c_void_p),
        ("count", ctypes.c_ssize_t),
        ("kinds", ctypes.c_void_p),
        ("bandwidths", ctypes.c_void_p),
    )


@pytest.fixture(scope="module")
def c_information():
    # The extension holds the same objects as the C library, and is there in every kind of build.
    function = ctypes.CDLL(_information.__file__).mmd_mutual_information
    function.argtypes = [ctypes.c_ssize_t, *[ctypes.POINTER(Columns)] * 2, ctypes.c_void_p]
    return function


def test_c_function_gives_the_same_bits(c_information):
    rng = np.random.default_rng(2)
    a, b, out = rng.normal(size=(13, 490)), rng.normal(size=(13, 1001)), np.empty((490, 1001))
    left, right = Columns(a.ctypes.data, 490), Columns(b.ctypes.data, 1001)
    assert c_information(13, left, right, out.ctypes.data) == 0
    assert_array_equal(out, mutual_information(a, b))


def test_c_function_returns_a_status_for_bad_input(c_information):
    arrays = np.arange(3.0), np.full(3, np.nan), np.array([7], np.intc), -np.ones(1), np.empty(1)
    x, nan, kind, width, out = (array.ctypes.data for array in arrays)
    good = Columns(x, 1)
    assert c_information(3, None, good, out) == 1
    assert c_information(3, Columns(None, 1), good, out) == 1
    assert c_information(3, good, good, None) == 1
    assert c_information(0, good, good, out) == 2
    assert c_information(3, good, Columns(x, -1), out) == 2
    assert c_information(2**62, good, Columns(x, 2**62), out) == 2
    assert c_information(3, Columns(x, 1, kind), good, out) == 3
    assert c_information(3, Columns(x, 1, None, width), good, out) == 3
    assert c_information(3, Columns(x, 1, None, nan), good, out) == 3
    assert c_information(3, good, Columns(nan, 1), out) == 4
