"""Check XMI files before cassis reads them, and find the type system that each one needs."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import Element, fromstring
from xml.parsers import expat

from annotator.corpus.errors import InputError
from annotator.formats.files import InputFile
from annotator.formats.uima import dkpro
from annotator.formats.uima.cas import Type
from annotator.formats.uima.extra import load_cassis

# cassis takes many times a file's size in memory.
MAX_XML_BYTES = 50 * 2**20
MAX_XML_TAGS = 2_000_000

_ID = "{http://www.omg.org/XMI}id"
# XML 1.1 can spell control characters, which the parsers refuse.
_CONTROL = re.compile(rb"&#(?:0*(?:[1-8]|1[124-9]|2[0-9]|3[01])|x0*(?:[1-8bcef]|1[0-9a-f]));", re.I)
_POINTERS = ("Governor", "Dependent", "first", "next", "target")
_SUBTYPED = (dkpro.TOKEN, dkpro.SENTENCE, *dkpro.ATTACHED, *dkpro.LAYERS)
# These describe a document's layout, or how it was processed. They are nobody's work.
_NOT_WORK = re.compile(
    rf"uima\.(cas|tcas)\.|{re.escape(dkpro.API)}(metadata|structure)\.|org\.dkpro\.core\.api\."
    rf"|{re.escape(dkpro.API)}segmentation\.type\.(Token|Sentence|Paragraph|Heading|Div|Document)"
    r"|de\.tudarmstadt\.ukp\.(clarin\.webanno\.api|inception\.(?!.*custom))"
)


def xml_of(file: InputFile) -> tuple[bytes, int]:
    """The file with a space for each control character, and how many there were."""
    if file.size > MAX_XML_BYTES:
        raise InputError(f"an XML file holds at most {MAX_XML_BYTES // 2**20} MB", file.name)
    if (content := file.content).count(b"<") > MAX_XML_TAGS:
        raise InputError(f"an XML file holds at most {MAX_XML_TAGS:,} tags", file.name)
    return _CONTROL.subn(b" ", content)


@contextmanager
def explained(file: InputFile) -> Iterator[None]:
    """cassis checks nothing, so a fault in a file can surface as an exception of any kind."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError as error:
        error.place = error.place or file.name
        raise
    except expat.ExpatError as error:
        cause = f"the XML is faulty here: {expat.ErrorString(error.code)}"
        raise InputError(cause, file.place(error.lineno)) from None
    except Exception as error:
        cause = f"dkpro-cassis cannot read this ({type(error).__name__}: {str(error)[:200]})"
        raise InputError(f"{cause}: try exporting it as WebAnno TSV", file.name) from None


def _check(content: bytes) -> None:
    """Refuse a DOCTYPE, which UIMA never writes. Without one there can be no entities."""

    def refuse(*declaration: object) -> None:
        raise InputError("XML with a DOCTYPE or entities is not read: remove them")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartDoctypeDeclHandler = refuse
    parser.Parse(content, True)


def base_type(type: Any) -> str:
    """DKPro has a subtype for each tag, such as POS_NOUN. Its label says the same."""
    ancestor = type
    while ancestor is not None and ancestor.name not in _SUBTYPED:
        ancestor = ancestor.supertype
    return str((ancestor or type).name)


def own_name(feature: Any) -> str:
    """cassis puts _ after the names that it needs for itself."""
    return str(feature.name[:-1] if feature.name in ("type_", "self_") else feature.name)


class Survey:
    """Any type or feature that a file uses and its type system lacks is worked out from its use."""

    def __init__(self) -> None:
        self._cassis = load_cassis()
        self._loaded: dict[bytes, Any] = {}
        self._guessed: set[tuple[str, str]] = set()
        self.systems: dict[InputFile, Any] = {}
        self.types: dict[InputFile, list[Type]] = {}

    def add(self, file: InputFile, described: InputFile | None) -> None:
        with explained(described or file):
            system = self.systems[file] = self._system(described)
        with explained(file):
            _check(content := xml_of(file)[0])
            root = fromstring(content)
            if not root.tag.endswith("}XMI"):
                raise InputError("this is not UIMA XMI, whose first element is xmi:XMI")
            by_id = {element.get(_ID): element for element in root}
            # An element of each shape is enough to learn from.
            shapes = {(element.tag, len(element), *element.keys()): element for element in root}
            for element in shapes.values():
                self._complete(system, element, by_id)
            examples = {element.tag: element for element in shapes.values()}
            found = (self._type(system, element, by_id) for element in examples.values())
            self.types[file] = [type for type in found if type]

    def _system(self, described: InputFile | None) -> Any:
        content = xml_of(described)[0] if described else b""
        if content not in self._loaded and described:
            _check(content)
            self._loaded[content] = self._cassis.load_typesystem(io.BytesIO(content))
        elif content not in self._loaded:
            self._loaded[content] = self._cassis.load_dkpro_core_typesystem()
        if described:
            described.release()
        return self._loaded[content]

    def _complete(self, system: Any, element: Element, by_id: dict[str | None, Element]) -> None:
        name = _type_name(element)
        if name.startswith("uima.cas."):
            return
        if not system.contains_type(name, match_exactly=True):
            placed = dkpro.ANNOTATION if "end" in element.attrib else dkpro.UNPLACED
            system.create_type(name, placed if "sofa" in element.attrib else dkpro.TOP)
        type = system.get_type(name)
        known = {own_name(feature) for feature in type.all_features}
        for key in {child.tag for child in element} - known:
            system.create_feature(type, key, "uima.cas.StringArray")
        for key, value in element.items():
            if key not in known and key != _ID:
                pointed = [by_id.get(one) for one in value.split()]
                is_slot = pointed and all(e is not None and "target" in e.attrib for e in pointed)
                is_pointer = key in _POINTERS and value in by_id
                range = dkpro.TOP if is_pointer else dkpro.ARRAY if is_slot else dkpro.STRING
                system.create_feature(type, key, range)
                self._guessed.add((name, key))

    def _type(self, system: Any, element: Element, by_id: dict[str | None, Element]) -> Type | None:
        if _NOT_WORK.match(name := _type_name(element)):
            return None
        described = system.get_type(name)
        features = {own_name(one): one for one in described.all_features}
        type = Type(base_type(described), "span")
        is_chain = "first" in features and "end" not in features
        if "sofa" not in features or is_chain or _NOT_WORK.match(type.name):
            return None
        if "Governor" in features and "Dependent" in features:
            end = by_id.get(element.get("Governor"))
            base = (
                features["Governor"].rangeType if end is None else system.get_type(_type_name(end))
            )
            type.kind, type.base = "relation", base_type(base)
        elif "next" in features and features["next"].rangeType.name != dkpro.STRING:
            type.kind = "chain"
        elif "end" not in features:
            type.kind = "document"
        for key, feature in features.items():
            range = feature.rangeType
            if key in ("begin", "end") or _is_bookkeeping(key, type):
                continue
            if range.name == dkpro.ARRAY and type.kind == "span":
                type.slots += [key] if _has_roles(feature) else []
            elif system.is_primitive(range) or range.name == "uima.cas.StringArray":
                type.features[key] = "" if (name, key) in self._guessed else dkpro.holds(range.name)
        return type


def _has_roles(feature: Any) -> bool:
    return feature.elementType is None or bool(feature.elementType.get_feature("target"))


def _is_bookkeeping(feature: str, type: Type) -> bool:
    return feature.startswith("i7n_") or (feature == "order" and type.kind == "document")


def _type_name(element: Element) -> str:
    package, _, name = element.tag.removeprefix("{http:///").partition(".ecore}")
    return f"{package.replace('/', '.')}.{name}".removeprefix("uima.noNamespace.")
