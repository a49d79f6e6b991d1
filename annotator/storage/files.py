"""Files in the database, so that machines need share no disk."""

from datetime import datetime
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import Storage
from django.core.files.temp import NamedTemporaryFile
from django.db import transaction

from annotator.documents.inserting import insert_rows
from annotator.storage.models import FileChunk
from annotator.transactions import snapshot

CHUNK_BYTES = 2**20


class DatabaseStorage(Storage):
    @transaction.atomic
    def _save(self, name: str, content: "File[bytes]") -> str:
        content.seek(0)
        number = 0
        while (chunk := content.read(CHUNK_BYTES)) or not number:
            insert_rows(FileChunk, [{"name": name, "number": number, "content": chunk}])
            number += 1
        return name

    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        """A temporary copy, named by its path, as readers of archives and workbooks need."""
        chunks = FileChunk.objects.filter(name=name).order_by("number")
        with snapshot():
            if not self.exists(name):
                raise FileNotFoundError(name)
            copy: IO[bytes] = NamedTemporaryFile()
            copy.writelines(chunks.values_list("content", flat=True).iterator(1))
        copy.seek(0)
        return File(copy)

    def exists(self, name: str) -> bool:
        return FileChunk.objects.filter(name=name).exists()

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        first = FileChunk.objects.filter(name__startswith=f"{path}/", number=0)
        return [], [name[len(path) + 1 :] for name in first.values_list("name", flat=True)]

    def get_modified_time(self, name: str) -> datetime:
        for stored_at in FileChunk.objects.filter(name=name).values_list("stored_at", flat=True):
            return stored_at
        raise FileNotFoundError(name)

    def delete(self, name: str) -> None:
        FileChunk.objects.filter(name=name).delete()
