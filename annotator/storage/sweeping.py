"""Remove uploads and exports once they are no longer wanted."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.models import Job

KEEP_FILES = timedelta(days=7)
# A file is stored just before its job names it. If that never happens, its process died.
KEEP_ORPHANS = timedelta(days=1)
_FOLDERS = ("uploads", "exports")


def sweep_files() -> None:
    now = timezone.now()
    old = Job.objects.filter(created_at__lt=now - KEEP_FILES).exclude(state__in=Job.ACTIVE)
    for job in old.exclude(file=""):
        job.file.delete(save=False)
        old.filter(pk=job.pk).update(file="")
    if stored := set(_stored_names()):
        for name in stored - set(Job.objects.exclude(file="").values_list("file", flat=True)):
            # Another worker may have been quicker.
            with suppress(FileNotFoundError):
                if default_storage.get_modified_time(name) < now - KEEP_ORPHANS:
                    default_storage.delete(name)


def _stored_names() -> Iterator[str]:
    for folder in _FOLDERS:
        with suppress(FileNotFoundError):
            yield from (f"{folder}/{name}" for name in default_storage.listdir(folder)[1])
