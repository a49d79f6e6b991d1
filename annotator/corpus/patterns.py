"""Users' regular expressions, with limits on the work of compiling and of matching them."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import regex

from annotator.corpus.document import Document
from annotator.corpus.errors import InputError
from annotator.corpus.tokenizer import Range

MAX_PATTERN_LENGTH = 2_000
MAX_UNROLLED_SIZE = 5_000

# Only the package's own parser, which is private, reads a pattern exactly as its compiler will.
_parser = import_module("regex._regex_core")


class Pattern:
    def __init__(self, pattern: str, ignore_case: bool) -> None:
        if not pattern.strip():
            raise InputError("the pattern is empty")
        if len(pattern) > MAX_PATTERN_LENGTH:
            raise InputError(
                f"a pattern has at most {MAX_PATTERN_LENGTH:,} characters: use a phrase list"
            )
        flags = regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0)
        try:
            if _unrolled_size(_parse(pattern, flags)) > MAX_UNROLLED_SIZE:
                raise InputError("the pattern repeats too much: lower its counts, or nest fewer")
            self._compiled = regex.compile(pattern, flags, cache_pattern=False)
        except RecursionError:
            raise InputError("the pattern nests too deeply") from None
        except (regex.error, ValueError, KeyError, OverflowError) as error:
            raise InputError(f"the pattern is not valid: {error}") from None

    def occurs(self, text: str, seconds: float) -> bool:
        """False if `find` would find nothing. It is quicker, and leaves the complaining to that."""
        try:
            return self._compiled.search(text, timeout=seconds) is not None
        except (TimeoutError, MemoryError):
            return True

    def is_all_of(self, text: str, seconds: float) -> bool:
        """Raises TimeoutError or MemoryError if it runs away."""
        return self._compiled.fullmatch(text, timeout=max(seconds, 0)) is not None

    def find(self, document: Document, seconds: float) -> Iterator[Range]:
        """The matches, without the whitespace at their ends."""
        try:
            for match in self._compiled.finditer(document.text, timeout=max(seconds, 0)):
                if found := match[0].rstrip():
                    end = match.start() + len(found)
                    yield end - len(found.lstrip()), end
        except (TimeoutError, MemoryError):
            raise InputError(
                f"the pattern ran away on document {document.name!r} and was stopped: "
                "look for repeats that can match the same text, as in (a|aa)+"
            ) from None


def _parse(pattern: str, flags: int) -> Any:
    while True:
        source = _parser.Source(pattern)
        info = _parser.Info(flags, source.char_type, {})
        info.guess_encoding = regex.UNICODE
        source.ignore_space = bool(info.flags & regex.VERBOSE)
        try:
            return _parser._parse_pattern(source, info)
        except _parser._UnscopedFlagSet:
            # The pattern set a flag that applies from its start.
            flags = info.global_flags


def _unrolled_size(node: Any) -> int:
    """Compiling has no timeout, and copies a repeat's body once for each time it must match."""
    if isinstance(node, list | tuple):
        return sum(map(_unrolled_size, node))
    if not isinstance(node, _parser.RegexBase):
        return 0
    if isinstance(node, _parser.CallGroup):
        # A group that calls itself can fill the memory well within the timeout.
        raise InputError("a pattern cannot call a group, as (?R) and (?1) do")
    parts = [part for name, part in vars(node).items() if name != "_key"]
    copies: int = getattr(node, "min_count", 0) + 1
    return 1 + copies * _unrolled_size(parts)
