from django.db import models
from django.utils import timezone


class FileChunk(models.Model):
    """Part of an upload or an export. Even an empty file has a first one."""

    name = models.CharField(max_length=400)
    number = models.PositiveIntegerField()
    content = models.BinaryField()
    stored_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name", "number"], name="one_chunk_a_number")
        ]

    def __str__(self) -> str:
        return f"chunk {self.number} of {self.name}"


class SiteKey(models.Model):
    """The secret key that every machine signs with. There is one row."""

    id = models.PositiveIntegerField(primary_key=True, default=1)
    value = models.TextField()

    def __str__(self) -> str:
        return "the site's secret key"
