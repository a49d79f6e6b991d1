from django.db import models

from annotator.models import Author, Project, StoredSet


class KeptOverview(models.Model):
    """A project's figures as they were last worked out. Deleting it loses nothing."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    # When the worker next looks for changes. Whoever moves it on does the looking.
    due_at = models.DateTimeField()
    # Someone who is watching brings that forward to this.
    rested_at = models.DateTimeField()
    # The newest job that was done by then. A newer one makes it due at once.
    last_job = models.PositiveIntegerField(default=0)
    # A digest of all that the figures rest on, and when that was read.
    state = models.CharField(max_length=32, blank=True)
    made_at = models.DateTimeField(null=True)
    # How much work it was to make, in annotation sets.
    size = models.PositiveIntegerField(default=0)
    # The release that wrote it, then MessagePack of supervising.shapes.
    standings = models.BinaryField(null=True)
    summary = models.BinaryField(null=True)
    people = models.BinaryField(null=True)

    def __str__(self) -> str:
        return f"the overview of {self.project}"


class DoneComment(models.Model):
    """A comment, flag or reason for skipping that a curator has dealt with."""

    set = models.ForeignKey(StoredSet, models.CASCADE, related_name="+", db_index=False)
    # Of the whole comment, so that one which is rewritten is open again.
    digest = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["set", "digest"], name="done_once")]

    def __str__(self) -> str:
        return f"a comment of {self.set}"


class DismissedFlag(models.Model):
    """A flag on a person that a curator has looked into."""

    author = models.ForeignKey(Author, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10)
    layer = models.PositiveIntegerField(null=True)
    # How many documents they had finished.
    finished = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"a flag on {self.author}"
