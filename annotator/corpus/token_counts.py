"""How many tokens a document has, several times as quickly as finding where they lie."""

from annotator.corpus.document import Document
from annotator.corpus.tokenizer import split_stretches, split_tokens

# These bound the memory that is kept, to about 20 MB.
_MOST_KEPT, _LONGEST_KEPT = 1 << 17, 60


class _Counts(dict[str, int]):
    def __missing__(self, stretch: str) -> int:
        count = len(split_tokens(stretch))
        if len(self) >= _MOST_KEPT:
            self.clear()
        if len(stretch) <= _LONGEST_KEPT:
            self[stretch] = count
        return count


_COUNTS = _Counts()


def count_tokens(document: Document) -> int:
    if document.tokens is not None:
        return len(document.tokens)
    return sum(map(_COUNTS.__getitem__, split_stretches(document.text)))
