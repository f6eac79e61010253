"""What each column of a pathway result means, in the order of the tables."""

COLUMNS = {
    "effect": "The change in the outcome for one unit more of the metabolite. From raw tables, "
    "that unit is one standard deviation of its log.",
    "ci_low": "The lower end of the 95% interval for the effect.",
    "ci_high": "The upper end of the 95% interval for the effect.",
    "p_value": "The p-value of the test that the result names, against no effect.",
    "q_value": "That p-value after Benjamini-Hochberg adjustment over the metabolites tested.",
    "effect_debiased": "The published debiased-lasso estimate.",
    "p_debiased": "The published p-value, which is too small where microbes also act on the "
    "outcome directly.",
    "q_debiased": "The published p-value after Benjamini-Hochberg adjustment.",
    "prediction_r2": "The share of the metabolite's variance that the microbes predict out of "
    "fold: in the external cohort with the most weight, or else in the target.",
    "microbes": "The number of microbes in the prediction.",
    "target_correlation": "Spearman's correlation of the prediction with the target's own "
    "measurement.",
    "predictive_correlation": "The correlation between two predictions for the target's people, "
    "one learnt in each cohort. A low value means that the external cohort is a poor guide.",
    "effect_target_only": "The adjusted association of the measured metabolite with the outcome, "
    "which hidden confounders can bias.",
    "p_target_only": "The p-value of that association.",
    "measured_as": "The target's name for the metabolite, or its stand-in.",
    "p_mirkat": "MiRKAT's p-value for a tie between the metabolite and the whole microbiome.",
    "splits_tested": "The number of splits in which the metabolite could be predicted.",
    "status": "“ok”, or why the row has no p-value.",
}
WEIGHT_PREFIX = "weight: "
WEIGHT_MEANING = "This external cohort's share in the prediction."

ROLE_COLUMNS = {
    "role": "G1, a confounder, acts on the metabolite and directly on the outcome. G2, an "
    "instrument, acts only through the metabolite. G3 acts on the outcome alone. Microbes that "
    "are not listed are G4, irrelevant.",
    "gamma": "The microbe's coefficient on the metabolite, before thresholding.",
    "beta": "Its direct coefficient on the outcome, before thresholding.",
    "gamma_stability": "The share of random halves of the people in which the lasso picks it "
    "for the metabolite.",
    "beta_stability": "The same for a direct effect on the outcome.",
}
