"""What each kind of layer does. A new kind is one module here and one entry in KINDS."""

from typing import Any

from annotator.corpus.kinds.base import Kind
from annotator.corpus.kinds.chains import ChainKind
from annotator.corpus.kinds.labels import DocumentKind
from annotator.corpus.kinds.relations import RelationKind
from annotator.corpus.kinds.spans import SpanKind
from annotator.corpus.kinds.tags import TokenKind
from annotator.corpus.scheme import LayerKind

# Spans come before the kinds that point at them.
KINDS: dict[LayerKind, Kind[Any]] = {
    kind.name: kind
    for kind in (TokenKind(), SpanKind(), RelationKind(), ChainKind(), DocumentKind())
}

__all__ = ["KINDS", "Kind"]
