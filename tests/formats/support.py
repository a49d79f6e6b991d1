import io
import zipfile

from annotator.corpus.inventory import Inventory
from annotator.formats import Reading, ReadOptions, read_corpus, write_stream


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def save_all(folder, files):
    for name, content in files.items():
        save(folder / name, content)
    return folder


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def read(path, **options):
    return read_corpus([path], ReadOptions(**options))


def finished_reading(path, **options):
    reading = Reading(path, ReadOptions(**options))
    return reading, list(reading)


def scheme_of(documents):
    inventory = Inventory()
    for document in documents:
        inventory.add(document)
    return inventory.scheme()


class Pipe(io.BytesIO):
    """Like standard output, it cannot seek."""

    def seekable(self):
        return False

    def seek(self, *where):
        raise io.UnsupportedOperation

    def tell(self):
        raise io.UnsupportedOperation


def written(format, documents, scheme=None):
    """The bytes, and what the writer reported."""
    out = Pipe()
    report = write_stream(format, scheme or scheme_of(documents), iter(documents), out)
    return out.getvalue(), report


def quoted(document, layer="entity", author="gold"):
    spans = document.work_of(author).spans[layer]
    return [(document.text[span.start : span.end], span.label) for span in spans]
