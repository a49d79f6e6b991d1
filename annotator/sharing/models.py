from django.db import models

from annotator.corpus.limits import MAX_NAME_LENGTH


class Round(models.Model):
    """A round that was started or closed here. Its documents name it in their metadata."""

    project = models.ForeignKey(
        "annotator.Project", models.CASCADE, related_name="+", db_index=False
    )
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    # The version in force when it was started, or else closed. Null if there was none.
    guidelines = models.ForeignKey(
        "annotator.Guidelines", models.CASCADE, null=True, related_name="+"
    )
    # While it is open, members take nothing from the pool.
    holds_pool = models.BooleanField(default=False)
    # Null for a round that was made of work already done.
    started_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_round_a_name")]

    def __str__(self) -> str:
        return self.name
