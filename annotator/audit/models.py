from django.db import models


class EventKind(models.TextChoices):
    ROLE = "role"
    INVITATION = "invitation"
    RESET = "reset"
    SCHEME = "scheme"
    EXPORT = "export"
    DELETION = "deletion"
    CROWD = "crowd"
    SHARING = "sharing"


class AuditEvent(models.Model):
    """Rows are only ever added, by `recording.record`."""

    project = models.ForeignKey("annotator.Project", models.CASCADE, related_name="+")
    # A username and not a key, so that the event outlasts the account. Empty if nobody asked.
    who = models.CharField(max_length=150, blank=True)
    kind = models.CharField(max_length=10, choices=EventKind)
    what = models.TextField()
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.what
