"""What each column of a mediation result means."""

COLUMNS: dict[str, str] = {
    "taxon": "The candidate mediator.",
    "p_exposure": (
        "P-value for the taxon depending on any exposure, adjusted for the number of exposures."
    ),
    "p_outcome": (
        "P-value for the outcome depending on the taxon. The calibrated test holds the covariates "
        "and everything in adjusted_for fixed."
    ),
    "p_value": (
        "For a taxon, the larger of p_exposure and p_outcome, because a mediator needs both. For a "
        "link, that exposure against that taxon, adjusted for the number of exposures."
    ),
    "q_value": (
        "The false discovery rate at which the taxon would be reported. UV, UVS, BV and BVS "
        "repeat their p_value here, and do not control that rate."
    ),
    "top_exposure": "The exposure most strongly linked to the taxon, however weak the link.",
    "linked_exposures": "The exposures whose link to the taxon passes the level, strongest first.",
    "information_exposure": (
        "How much the taxon and its top exposure share. The calibrated test gives the quadratic "
        "information, which is near 0 under independence and can be slightly negative. The "
        "published procedures give mutual information in nats; BV and BVS add up their two parts."
    ),
    "information_outcome": "How much the taxon and the outcome share, on the same scale.",
    "direction_exposure": (
        "How the taxon moves as its top exposure rises, or goes from its first class to its "
        "second: up, down, not monotone, unclear, or by class if there are three or more."
    ),
    "direction_outcome": (
        "How the outcome moves as the taxon rises, in the same words. With two classes, up is "
        "away from the reference class."
    ),
    "carrier": (
        "What about the taxon predicts the outcome: its presence, its abundance where it is "
        "present, both, or unclear."
    ),
    "carrier_exposure": "What about the taxon follows its top exposure, in the same words.",
    "prevalence": "The share of people in whom the taxon is not zero.",
    "adjusted_for": "The exposures and other taxa held fixed for p_outcome, besides covariates.",
    "status": "ok, or why the row has no p-value.",
    "exposure": "The exposure at the start of the link.",
    "information": "How much the link's exposure and taxon share, as in information_exposure.",
    "direction": "How the link's taxon moves as its exposure rises, as in direction_exposure.",
}
