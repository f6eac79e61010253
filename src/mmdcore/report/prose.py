"""The report's sentences: the question, the answer, what it rests on, and the methods."""

from dataclasses import dataclass
from typing import Any

from mmdcore.results import PathwayResult, Result

PATHWAY_PAPER = (
    "Fang L, Wang Y, Ye C (2024). Integration of multiview microbiome data for deciphering "
    "microbiome-metabolome-disease pathways. arXiv:2402.08222."
)
NPEM_PAPER = (
    "Carter, Lu, Jiang, An (2020). An information-based approach for mediation analysis on "
    "high-dimensional metagenomic data. Frontiers in Genetics."
)
FDR_PAPER = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate. Journal of the Royal "
    "Statistical Society B 57:289-300."
)
SPLITTING_PAPER = (
    "Meinshausen N, Meier L, Bühlmann P (2009). P-values for high-dimensional regression. Journal "
    "of the American Statistical Association 104:1671-1681."
)
MIRKAT_PAPER = (
    "Zhao N, et al. (2015). Testing in microbiome-profiling studies with MiRKAT. American Journal "
    "of Human Genetics 96:797-807."
)

_INSTRUMENTS = (
    "Most of a metabolite's microbes must act on the outcome only through it. Metabolites made by "
    "the same microbes cannot be told apart, and a confounder that shifts those very microbes, "
    "such as a drug, must be among the covariates."
)
_RESTS_ON = {
    "two-stage": "Each metabolite is predicted from the microbes, by a link learnt in other "
    f"people, which must also hold in these. {_INSTRUMENTS}",
    "splitting": "Each metabolite is predicted from the microbes, by a link learnt in the other "
    f"half of the people. {_INSTRUMENTS}",
    "target-only": "These are associations, adjusted for the microbes and covariates. Hidden "
    "confounders such as diet can bias them, and the outcome may itself change the metabolite.",
    "calibrated": "A mediator depends on an exposure, and the outcome depends on it beyond the "
    "exposures and covariates. That is a causal path only if nothing unmeasured drives both the "
    "taxon and the outcome, and the outcome does not change the taxon.",
}
_PUBLISHED = (
    "This published procedure does not control the false discovery rate. It can report taxa where "
    "nothing is going on, and taxa that merely share a cause with the outcome."
)


@dataclass(frozen=True)
class Prose:
    question: str
    used: str
    answer: str
    why_nothing: str | None
    rests_on: str
    methods: str
    papers: list[str]


def write_prose(result: Result) -> Prose:
    facts, hits = result.facts, len(result.hits)
    tested = f"{len(result.ranked):,} of {len(result.table):,} {result.features} could be tested"
    passing = f"q\xa0≤\xa0{result.settings['level']:g}"
    outcome = facts["outcome"]["name"]
    if isinstance(result, PathwayResult):
        verb = "are associated with" if result.method == "target-only" else "affect"
        question = f"Which metabolites {verb} {outcome}, and through which microbes?"
        used = f"{_people(facts)} and {facts['taxa']:,} taxa{_external_sizes(facts)}. {tested}."
        one, why = "metabolite", _why_no_pathway(result)
        methods, papers = _pathway_methods(result)
    else:
        question = f"Which taxa carry the effect of the exposures to {outcome}?"
        used = f"{_people(facts)} and {_count(facts['exposures'], 'exposure')}. {tested}."
        one, why = "taxon", facts.get("why_nothing", "")
        methods, papers = _mediation_methods(result)
    answer = f"{hits:,} {result.features} pass" if hits > 1 else f"1 {one} passes"
    return Prose(
        question=question,
        used=used,
        answer=f"{answer} {passing}." if hits else f"Nothing was found at {passing}.",
        why_nothing=None if hits else why,
        rests_on=_RESTS_ON.get(result.method, _PUBLISHED),
        methods=" ".join(
            filter(None, [f"The analysis used mmdcore {result.package_version}.", *methods])
        ),
        papers=papers,
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _people(facts: dict[str, Any]) -> str:
    people, samples = facts["people"], facts.get("samples", facts["people"])
    return f"{people:,} people" + f" ({samples:,} samples)" * (samples != people)


def _external_sizes(facts: dict[str, Any]) -> str:
    if not (cohorts := facts.get("externals")):
        return ""
    samples = sum(cohort["samples"] for cohort in cohorts)
    return f", with {samples:,} samples from {_count(len(cohorts), 'external cohort')}"


def _why_no_pathway(result: Result) -> str:
    rows = result.ranked
    if rows.empty:
        reason = result.table["status"].mode()[0]
        return f"No metabolite could be tested. The commonest status is “{reason}”."
    text = (
        f"The smallest p-value is {rows['p_value'].iloc[0]:.2g}, and a lone hit among "
        f"{_count(len(rows), 'test')} needs {result.settings['level'] / len(rows):.2g}. "
    )
    if result.method != "target-only":
        text += (
            f"The microbes predict a median of {rows['prediction_r2'].median():.0%} of these "
            "metabolites' variance, and only that part can show an effect. "
        )
    return text + "This does not rule effects out: the intervals show what remains possible."


def _design(result: Result) -> list[str]:
    facts, settings = result.facts, result.settings
    outcome, sentences = facts["outcome"], []
    if kept := settings.get("where"):
        conditions = (f"{name} was {' or '.join(values)}" for name, values in kept.items())
        sentences.append(f"Samples were kept where {', and '.join(conditions)}.")
    if facts.get("microbes_given_as") == "transformed values":
        sentences.append("The taxa's values were already transformed.")
    elif "prevalence" in settings:
        rank = f" at {settings['rank']} rank" if settings["rank"] else ""
        sentences.append(
            f"Taxa{rank} present in {100 * settings['prevalence']:g}% of samples were kept."
        )
    if facts.get("samples", facts["people"]) != facts["people"]:
        sentences.append(f"Repeated samples were reduced to one mean for each {facts['subject']}.")
    elif settings.get("earliest"):
        sentences.append(f"Each person's first usable sample by {settings['earliest']} was taken.")
    if outcome["reference"] is not None:
        sentences.append(
            f"The outcome was {outcome['name']}, with {outcome['reference']} as reference."
        )
    else:
        sentences.append(
            f"The outcome was {'the log of ' * bool(settings.get('log_outcome'))}{outcome['name']}."
        )
    if covariates := facts.get("covariates"):
        sentences.append(f"Covariates: {', '.join(covariates)}.")
    return sentences


def _pathway_methods(result: Result) -> tuple[list[str], list[str]]:
    settings, papers = result.settings, [PATHWAY_PAPER, FDR_PAPER]
    sentences = _design(result)
    if result.facts.get("microbes_given_as") == "abundances":
        sentences.append(f"Proportions plus {settings['pseudocount']:g} became centred log-ratios.")
    if "detection" in settings:
        sentences.append(
            f"Metabolites detected in {100 * settings['detection']:g}% of samples were logged, "
            "unless already transformed, and standardised, so effects are for one standard "
            "deviation."
        )
    if settings.get("regulated_only"):
        sentences.append("Only those that MiRKAT tied to the microbiome were tested.")
        papers.append(MIRKAT_PAPER)
    guarded = (
        "The prediction was tested against the outcome with mmdcore's guarded test, an extension "
        "of the published two-stage debiased lasso that allows for microbes' direct effects."
    )
    if result.method == "two-stage":
        repeats = " and ".join(map(str, result.facts["repeats"].values()))
        sentences.append(
            "Each metabolite was predicted from the microbes by a lasso fitted in the external "
            f"data, with {repeats} × repeated cross-validation. {guarded}"
        )
    elif result.method == "splitting":
        sentences.append(
            f"In each of {settings['splits']} random splits, a lasso fitted in one half predicted "
            f"the metabolite in the other. {guarded} The p-value is twice the median over splits."
        )
        papers.append(SPLITTING_PAPER)
    else:
        sentences.append(
            "Each measured metabolite was tested with the debiased lasso, using the "
            "cross-validated error variance and a t distribution."
        )
    sentences.append(
        f"Penalties were chosen by {settings['folds']}-fold cross-validation with seed "
        f"{settings['seed']}. {_fdr(result)}"
    )
    return sentences, papers


def _mediation_methods(result: Result) -> tuple[list[str], list[str]]:
    settings, sentences = result.settings, _design(result)
    if result.facts.get("scaled_for_depth"):
        sentences.append("Samples were scaled to a common depth by a robust size factor.")
    if settings.get("fold_change"):
        sentences.append(f"Exposures needed a log₂ fold change of {settings['fold_change']:g}.")
    if result.method != "calibrated":
        sentences.append(
            f"Mediators were sought with NPEM's {result.method} procedure, with the "
            f"{settings['penalty']} penalty, at level {settings['level']:g}."
        )
        return sentences, [NPEM_PAPER]
    sentences.append(
        "Mediators were sought with mmdcore's calibrated test, an extension of NPEM. It tests each "
        "taxon's dependence on the exposures, and the outcome's on the taxon given the exposures, "
        f"with kernel information, and takes the larger p-value. {_fdr(result)}"
    )
    return sentences, [NPEM_PAPER, FDR_PAPER]


def _fdr(result: Result) -> str:
    return f"Hits pass Benjamini and Hochberg's procedure at {result.settings['level']:g}."
