"""What pages, reports and commands say about each measure, and about a figure that has no value."""

from annotator.corpus.scheme import Layer

PAPERS = {
    "Bagga and Baldwin 1998": "Bagga, A. and Baldwin, B. (1998). Algorithms for scoring "
    "coreference chains. Linguistic Coreference Workshop at LREC, 563-566.",
    "Cohen 1960": "Cohen, J. (1960). A coefficient of agreement for nominal scales. "
    "Educational and Psychological Measurement 20(1), 37-46.",
    "Cohen 1968": "Cohen, J. (1968). Weighted kappa: nominal scale agreement with provision for "
    "scaled disagreement or partial credit. Psychological Bulletin 70(4), 213-220.",
    "Fleiss 1971": "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. "
    "Psychological Bulletin 76(5), 378-382.",
    "Gwet 2008": "Gwet, K. L. (2008). Computing inter-rater reliability and its variance in the "
    "presence of high agreement. British Journal of Mathematical and Statistical Psychology "
    "61(1), 29-48.",
    "Hripcsak and Rothschild 2005": "Hripcsak, G. and Rothschild, A. S. (2005). Agreement, the "
    "F-measure, and reliability in information retrieval. Journal of the American Medical "
    "Informatics Association 12(3), 296-298.",
    "Krippendorff 2004": "Krippendorff, K. (2004). Content Analysis: An Introduction to Its "
    "Methodology, 2nd edition. Sage.",
    "Luo 2005": "Luo, X. (2005). On coreference resolution performance metrics. HLT-EMNLP, 25-32.",
    "Buchholz and Marsi 2006": "Buchholz, S. and Marsi, E. (2006). CoNLL-X shared task on "
    "multilingual dependency parsing. CoNLL-X, 149-164.",
    "Passonneau 2006": "Passonneau, R. (2006). Measuring agreement on set-valued items (MASI) "
    "for semantic and pragmatic annotation. LREC, 831-836.",
    "Pradhan et al. 2014": "Pradhan, S., Luo, X., Recasens, M., Hovy, E., Ng, V. and Strube, M. "
    "(2014). Scoring coreference partitions of predicted mentions: a reference implementation. "
    "ACL, 30-35.",
    "Scott 1955": "Scott, W. A. (1955). Reliability of content analysis: the case of nominal "
    "scale coding. Public Opinion Quarterly 19(3), 321-325.",
    "Vilain et al. 1995": "Vilain, M., Burger, J., Aberdeen, J., Connolly, D. and Hirschman, L. "
    "(1995). A model-theoretic coreference scoring scheme. MUC-6, 45-52.",
}
_F1 = "Hripcsak and Rothschild 2005"
_BEYOND_CHANCE = "beyond chance, where 1 is always and 0 is no better than chance."

# A title, a sentence, and a key of PAPERS.
_MEASURES = {
    "observed_agreement": (
        "Observed agreement",
        "How often two people gave the same answer, with no allowance for chance.",
        "",
    ),
    "cohen_kappa": ("Cohen's kappa", f"How far two people agree {_BEYOND_CHANCE}", "Cohen 1960"),
    "weighted_kappa": (
        "Weighted kappa (quadratic)",
        "Cohen's kappa with credit for near misses: two steps apart counts four times one step.",
        "Cohen 1968",
    ),
    "linear_weighted_kappa": (
        "Weighted kappa (linear)",
        "Cohen's kappa with credit for near misses: two steps apart counts twice one step.",
        "Cohen 1968",
    ),
    "fleiss_kappa": ("Fleiss' kappa", f"How far a group agrees {_BEYOND_CHANCE}", "Fleiss 1971"),
    "scott_pi": (
        "Scott's pi",
        "As Cohen's kappa, but chance comes from both people's answers together.",
        "Scott 1955",
    ),
    "gwet_ac1": (
        "Gwet's AC1",
        "Agreement beyond chance, by a model of chance that stays high when one label dominates.",
        "Gwet 2008",
    ),
    "krippendorff_alpha": (
        "Krippendorff's alpha",
        "How far people agree beyond chance (1 is always, 0 is chance), "
        "with credit for near misses on ratings and label sets.",
        "Krippendorff 2004",
    ),
    "kappa_with_rest": (
        "Kappa with the rest",
        f"How far one person agrees with the others on the same items {_BEYOND_CHANCE}",
        "",
    ),
    "span_f1": (
        "Span F1",
        "How often a span that one person marked was marked by another, "
        "with the same boundaries and label.",
        _F1,
    ),
    "overlap_f1": (
        "Overlap F1",
        "As span F1, but spans with the same label need only overlap.",
        _F1,
    ),
    "unlabelled_f1": (
        "Unlabelled F1",
        "As span F1, but spans with the same boundaries may have different labels.",
        _F1,
    ),
    "unitizing_alpha": (
        "Unitizing alpha",
        "How far people agree on where spans lie and what they are, beyond chance (1 is always, "
        "0 is chance), with credit for boundaries that are close.",
        "Krippendorff 2004",
    ),
    "label_kappa": (
        "Label kappa",
        "Where people marked the very same place, how far they agree on its label beyond chance.",
        "Fleiss 1971",
    ),
    "label_coverage": (
        "Coverage of label kappa",
        "The share of annotations whose very place someone else marked too.",
        "",
    ),
    "relation_f1": (
        "Relation F1",
        "How often a relation that one person marked was marked by another, "
        "with the same ends and label.",
        _F1,
    ),
    "shared_ends_f1": (
        "F1 given shared ends",
        "As relation F1, among the relations whose two spans both people marked.",
        _F1,
    ),
    "shared_ends_coverage": (
        "Coverage of shared ends",
        "The share of relations whose two spans the other person marked too.",
        "",
    ),
    "uas": (
        "Unlabelled attachment (UAS)",
        "How often two people attached something to the same parent.",
        "Buchholz and Marsi 2006",
    ),
    "las": (
        "Labelled attachment (LAS)",
        "How often two people attached something to the same parent, with the same label.",
        "Buchholz and Marsi 2006",
    ),
    "chain_f1": (
        "Chain F1",
        "How alike two people's chains are, from 0 to 1: the mean of MUC, B-cubed and CEAF-e.",
        "Pradhan et al. 2014",
    ),
    "muc": ("MUC", "How many of the links within chains two people share.", "Vilain et al. 1995"),
    "b_cubed": (
        "B-cubed",
        "How much of its chain a mention keeps from one person to another, on average.",
        "Bagga and Baldwin 1998",
    ),
    "ceaf_e": ("CEAF-e", "How alike two people's chains are when paired one to one.", "Luo 2005"),
    "accuracy": ("Accuracy", "The share of gold's answers that the prediction matches.", ""),
    "precision": ("Precision", "The share of predicted annotations that are in gold.", ""),
    "recall": ("Recall", "The share of gold's annotations that were predicted.", ""),
    "f1": (
        "F1",
        "The harmonic mean of precision and recall, which is high only when both are.",
        "",
    ),
    "macro_f1": (
        "Macro F1",
        "The mean of each label's F1, so that a rare label counts as much as a common one.",
        "",
    ),
    "mae": ("MAE", "Mean absolute error: how far a prediction lies from gold, on average.", ""),
    "mse": ("MSE", "Mean squared error, in which a large miss outweighs many small ones.", ""),
    "rmse": ("RMSE", "The square root of the mean squared error, in the rating's own units.", ""),
}

TITLES = {name: title for name, (title, _, _) in _MEASURES.items()}
MEANINGS = {name: meaning for name, (_, meaning, _) in _MEASURES.items()}
# Pages and printed tables leave these out until they are asked for.
ON_REQUEST = ("scott_pi", "gwet_ac1", "linear_weighted_kappa")
_OVER_TOKENS = ("cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "observed_agreement")

# The looser ways in which a predicted span can match gold's.
RELAXED = {
    "exact": "Same boundaries, any label",
    "partial": "Any label; half for an overlap",
    "type": "Same label, any overlap",
}

# Where several apply, a figure gives the first.
REASONS = {
    "single_annotator": "Fewer than two people have finished work on this layer.",
    "no_overlap": "Nothing has two finished answers to compare.",
    "no_variation": "Every answer is the same, so agreement cannot be told from chance.",
    "no_annotations": "Nothing was marked, so there is nothing to match.",
    "no_predictions": "Nothing was predicted, so no prediction is right or wrong.",
}


def title_on(name: str, layer: Layer) -> str:
    """A measure's title, with what else a reader needs to know of it on this layer."""
    if layer.kind == "span" and name in _OVER_TOKENS:
        return f"{TITLES[name]} by token"
    if name == "krippendorff_alpha" and (layer.multiple or layer.scale != "nominal"):
        return f"{TITLES[name]} ({'MASI' if layer.multiple else layer.scale})"
    return TITLES[name]


def citations(name: str, layer: Layer, annotators: int) -> list[str]:
    """The keys of the PAPERS that define a measure, as it is used on this layer."""
    paper = _MEASURES["cohen_kappa" if name == "label_kappa" and annotators <= 2 else name][2]
    masi = ["Passonneau 2006"] if name == "krippendorff_alpha" and layer.multiple else []
    return [paper, *masi] if paper else []


def kinds_of_disagreement(layer: Layer) -> dict[str, tuple[str, str]]:
    """The title and meaning of each kind that the layer can have."""
    one = {"span": "a span", "relation": "a relation", "chain": "a mention"}.get(
        layer.kind, "a label"
    )
    kinds = {"missed": ("Missed", f"One person gave {one} where another gave none.")}
    if layer.kind == "chain":
        return kinds | {
            "boundary": ("Link", "They gave a mention different antecedents or boundaries.")
        }
    if layer.kind == "span":
        kinds["boundary"] = ("Boundary", "Their spans overlap, but start or end differently.")
    if layer.kind == "relation":
        other = "another parent" if layer.tree else "the other direction"
        kinds["boundary"] = ("Ends", f"They chose {other}, or different spans for an end.")
    if layer.kind == "token":
        del kinds["missed"]
    return kinds | {"label": ("Label", "They gave the same place different labels.")}
