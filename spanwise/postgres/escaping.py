"""PostgreSQL cannot store NUL, which anyone may send in a name or a query.

It is stored as U+0001 U+0001, and U+0001 as U+0001 U+0002, which keeps texts in order.
"""

from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Dumper, Loader
from psycopg.types.json import Jsonb, JsonbDumper

# How U+0000, U+0001 and U+0002 are written.
_IN_TEXT = (b"\0", b"\1", b"\2")
_IN_JSON = (rb"\u0000", rb"\u0001", rb"\u0002")


def _escape(data: bytes, nul: bytes, one: bytes, two: bytes) -> bytes:
    return data.replace(one, one + two).replace(nul, one + one)


def _unescape(data: bytes, nul: bytes, one: bytes, two: bytes) -> bytes:
    return data.replace(one + one, nul).replace(one + two, one)


class _TextDumper(Dumper):
    def dump(self, obj: str) -> bytes:
        return _escape(obj.encode(), *_IN_TEXT)


class _TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return _unescape(bytes(data), *_IN_TEXT).decode() if "\1" in text else text


class _JsonDumper(JsonbDumper):
    # Of no stated type, so that it never passes through jsonb on its way to a json column.
    oid = 0

    def dump(self, obj: Jsonb) -> bytes:
        return _escape(bytes(super().dump(obj) or b""), *_IN_JSON)


class _JsonLoader(Loader):
    def load(self, data: Buffer) -> str:
        """Django parses it."""
        return _unescape(bytes(data), *_IN_JSON).decode()


def register_escaping(adapters: AdaptersMap) -> None:
    adapters.register_dumper(str, _TextDumper)
    adapters.register_dumper(Jsonb, _JsonDumper)
    for name in ("text", "varchar"):
        adapters.register_loader(name, _TextLoader)
    for name in ("json", "jsonb"):
        adapters.register_loader(name, _JsonLoader)
