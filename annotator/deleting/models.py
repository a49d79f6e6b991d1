from datetime import datetime, timedelta
from math import ceil

from django.db import models
from django.utils import timezone

from annotator.wording import counted

KEPT_FOR = timedelta(days=30)


class Deletion(models.Model):
    """A project, or some of its documents, that a manager has deleted."""

    class State(models.TextChoices):
        DELETING = "deleting"
        DELETED = "deleted"
        RESTORING = "restoring"
        RESTORED = "restored"
        PURGING = "purging"
        PURGED = "purged"

    UNDER_WAY = (State.DELETING, State.RESTORING, State.PURGING)
    # In these, there is work in the bin that may come back.
    KEEPING = (State.DELETING, State.DELETED, State.RESTORING)

    project = models.ForeignKey("annotator.Project", models.CASCADE, related_name="+")
    of_project = models.BooleanField(default=False)
    bin = models.OneToOneField("annotator.Project", models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, db_index=True)
    # A username, as in the audit log.
    who = models.CharField(max_length=150)
    at = models.DateTimeField(auto_now_add=True)
    documents = models.PositiveIntegerField()
    first_name = models.TextField(blank=True)
    # How many documents the step that is under way has dealt with.
    done = models.PositiveIntegerField(default=0)
    # The id of the last document that a purge of the bin has dealt with.
    last_purged = models.BigIntegerField(default=0)
    # The documents' ids as MessagePack, until they are all in the bin.
    chosen = models.BinaryField(null=True)

    def __str__(self) -> str:
        if self.of_project:
            return f"the project “{self.project}”"
        if self.documents == 1 and self.first_name:
            return f"the document “{self.first_name}”"
        return counted(self.documents, "document")

    @property
    def until(self) -> datetime:
        return self.at + KEPT_FOR

    @property
    def days_left(self) -> int:
        return max(ceil((self.until - timezone.now()) / timedelta(days=1)), 0)

    @property
    def is_under_way(self) -> bool:
        return self.state in self.UNDER_WAY


class StandIn(models.Model):
    """The author in a bin who holds the `original`'s work there."""

    author = models.OneToOneField(
        "annotator.Author", models.CASCADE, primary_key=True, related_name="+"
    )
    original = models.ForeignKey("annotator.Author", models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"the stand-in for {self.original}"


class Renaming(models.Model):
    """A document that was restored under a new name, as another had taken its own."""

    deletion = models.ForeignKey(Deletion, models.CASCADE, related_name="renamings")
    old = models.TextField()
    new = models.TextField()

    def __str__(self) -> str:
        return f"{self.old}, restored as {self.new}"
