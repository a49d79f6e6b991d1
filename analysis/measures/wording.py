"""What pages and commands say about each measure, and about a figure that has no value."""

_MEASURES = {
    "observed_agreement": (
        "Observed agreement",
        "How often two people gave the same answer, with no allowance for chance.",
    ),
    "cohen_kappa": (
        "Cohen's kappa",
        "How far two people agree beyond chance, where 1 is always and 0 is no better than chance.",
    ),
    "fleiss_kappa": (
        "Fleiss' kappa",
        "How far a group agrees beyond chance, where 1 is always and 0 is no better than chance.",
    ),
    "krippendorff_alpha": (
        "Krippendorff's alpha",
        "How far people agree beyond chance (1 is always, 0 is chance), "
        "with credit for near misses on ratings and label sets.",
    ),
    "span_f1": (
        "Span F1",
        "How often a span that one person marked was marked by another, "
        "with the same boundaries and label.",
    ),
    "relation_f1": (
        "Relation F1",
        "How often a relation that one person marked was marked by another, "
        "with the same ends and label.",
    ),
    "accuracy": ("Accuracy", "The share of gold's answers that the prediction matches."),
    "precision": ("Precision", "The share of predicted annotations that are in gold."),
    "recall": ("Recall", "The share of gold's annotations that were predicted."),
    "f1": ("F1", "The harmonic mean of precision and recall, which is high only when both are."),
    "macro_f1": (
        "Macro F1",
        "The mean of each label's F1, so that a rare label counts as much as a common one.",
    ),
}

TITLES = {name: title for name, (title, _) in _MEASURES.items()}
MEANINGS = {name: meaning for name, (_, meaning) in _MEASURES.items()}

# Where several apply, a figure gives the first.
REASONS = {
    "single_annotator": "Fewer than two people have finished work on this layer.",
    "no_overlap": "Nothing has two finished answers to compare.",
    "no_variation": "Every answer is the same, so agreement cannot be told from chance.",
    "no_annotations": "Nothing was marked, so there is nothing to match.",
    "no_predictions": "Nothing was predicted, so no prediction is right or wrong.",
}
