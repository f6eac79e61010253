import numpy as np
import pytest

import mmdcore as mmd
from mmdcore.simulate import PATHWAY_SCENARIOS, gaussian_design, pathway_scenario

DESIGN = gaussian_design(5000, 5000, 60)


@pytest.mark.parametrize("name", PATHWAY_SCENARIOS)
def test_the_data_follow_the_stated_model(name):
    s = pathway_scenario(name, theta=0.4, design=DESIGN)
    delta, epsilon = s.m - s.x @ s.gamma, s.y - 0.4 * s.m - s.x @ s.beta
    np.testing.assert_allclose(np.cov(delta, epsilon), [[1, 0.25], [0.25, 1]], atol=0.06)
    assert np.var(s.m_external - s.x_external @ s.gamma) == pytest.approx(1, abs=0.06)


def test_aligned_effects_share_three_microbes_and_their_signs():
    s = pathway_scenario("aligned", design=DESIGN)
    assert np.count_nonzero(s.gamma) == np.count_nonzero(s.beta) == 10
    assert np.sum(s.gamma * s.beta > 0) == np.count_nonzero(s.gamma * s.beta) == 3
    assert np.var(s.x @ s.gamma) / np.var(s.m) == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize("name", ["scale change", "position change"])
def test_drift_is_the_distance_between_the_cohorts_coefficients(name):
    s = pathway_scenario(name, design=DESIGN, drift=4)
    change = np.linalg.lstsq(s.x_external, s.m_external)[0] - s.gamma
    assert abs(change[abs(change) > 0.2]).sum() == pytest.approx(4, abs=0.2)


def test_bad_requests_are_named():
    with pytest.raises(mmd.InputError, match="aligned"):
        pathway_scenario("alined")
    with pytest.raises(mmd.InputError, match="at least 40"):
        pathway_scenario("paper", design=gaussian_design(p=30))
