"""A sentence on what a trained model is."""

from django.db.models import QuerySet

from analysis.learners import Model
from annotator.models import StoredDocument
from annotator.wording import counted


def describe_training(
    model: Model, rows: QuerySet[StoredDocument], source: str = "", reads: str = ""
) -> str:
    # A model that builds on another has seen other texts too.
    texts = model.trained_on.intersection(rows.values_list("text_hash", flat=True).iterator())
    built = f", building on {reads}" if reads else ""
    return f"{model.title}, trained on {counted(len(texts), 'text')}{source}{built}."
