import pytest

from annotator.corpus.document import AnnotationSet, Document, Span
from annotator.corpus.errors import InputError
from tests.formats.support import quoted, read, written

WORDS = ["Al", "Bo", "Cy", "saw", "#Oslo"]
SPANS = [("Al Bo", "PER"), ("Cy", "PER"), ("#Oslo", "LOC")]
IOB2 = "B-PER I-PER B-PER O B-LOC"


def rows(tags, pattern="{word} {tag}\n"):
    pairs = enumerate(zip(WORDS, tags.split(), strict=True), 1)
    return "".join(pattern.format(n=n, word=word, tag=tag) for n, (word, tag) in pairs)


def with_spans(text, *spans, **fields):
    work = AnnotationSet("gold", spans={"argument": list(spans)})
    return Document(name="d-1", text=text, annotations=[work], **fields)


@pytest.mark.parametrize(
    "tags",
    [IOB2, "I-PER I-PER B-PER O I-LOC", "B-PER E-PER S-PER O S-LOC", "B-PER L-PER U-PER O U-LOC"],
)
def test_tagging_schemes(file, tags):
    corpus = read(file("a.txt", rows(tags)))
    assert (quoted(corpus.documents[0]), corpus.notes) == (SPANS, {})


@pytest.mark.parametrize(
    "content",
    [
        rows(IOB2, "{n}\t{word}\t{tag}\t-\n"),
        rows(IOB2, "{word}   {tag} \r\n"),
        rows(IOB2, "{word} -X- _ {tag}\n"),
        rows(IOB2, "{tag}\t{word}\n"),
        rows(IOB2, '"{word}"\t"{tag}"\n'),
        "# a comment here\nToken\tTag\n" + rows(IOB2, "{word}\t{tag}\n") + "\t\n",
    ],
    ids=["index", "aligned", "blank columns", "tag first", "quoted", "headings"],
)
def test_layouts(file, content):
    corpus = read(file("a.txt", content))
    assert list(corpus.scheme.by_name) == ["entity"]
    assert [quoted(document) for document in corpus.documents] == [SPANS]


def test_stray_inside_tags_are_repaired_and_counted(file):
    corpus = read(file("a.conll", rows("B-PER I-PER B-PER O I-LOC")))
    assert quoted(corpus.documents[0]) == SPANS
    assert corpus.notes == {"stray I- tag read as the start of a span": 1}


def test_bare_labels(file):
    [document] = read(file("a.conll", rows("PER PER O O O"))).documents
    assert quoted(document) == [("Al Bo", "PER")]


def test_four_columns_and_document_markers_come_back(file):
    marker = "-DOCSTART-\t-X-\tO\tO\n\n"
    sentence = "Ada\tNNP\tB-NP\tB-PER\nleft\tVBD\tB-VP\tO\n\n"
    content = marker + sentence * 2 + marker + sentence
    corpus = read(file("a.conll", content))
    assert list(corpus.scheme.by_name) == ["pos", "chunk", "entity"]
    assert [document.text for document in corpus.documents] == ["Ada left\nAda left", "Ada left"]
    output, report = written("conll", corpus.documents)
    assert (output.decode(), report.notes) == (content, {})


@pytest.mark.parametrize(
    ("row", "message"),
    [("x", "the rows have 2 columns, and this has 1"), ("x 0", "'0' in column 2 is not a tag")],
)
def test_errors_name_the_line(file, row, message):
    with pytest.raises(InputError, match=f"a.txt, line 6: {message}"):
        read(file("a.txt", rows(IOB2) + row))


def test_a_token_is_split_at_the_edges_of_spans():
    document = with_spans("Oslo-Rome", Span(0, 4, "LOC"), Span(5, 9, "LOC"), tokens=[(0, 9)])
    content, report = written("conll", [document])
    assert content == b"Oslo\tB-LOC\n-\tO\nRome\tB-LOC\n\n"
    assert report.notes["token split at the edge of a span"] == 1


def test_what_columns_cannot_hold_is_counted():
    spans = Span(0, 12, "Major claim"), Span(0, 8, "LOC")
    document = with_spans(
        "New York\nwon", *spans, tokens=[(0, 8), (9, 12)], sentences=[(0, 8), (9, 12)]
    )
    content, report = written("conll", [document])
    assert content.endswith(b"\nNew_York\tB-Major_claim\nwon\tI-Major_claim\n\n")
    assert report.notes == {
        "span that overlaps another left out": 1,
        "sentence joined to the one before by a span": 1,
        "token written with _ for its spaces": 1,
        "label written with _ for its spaces": 1,
        "document's spacing left out": 1,
    }


def test_work_not_done_stays_apart_from_an_empty_answer(file):
    content, _ = written("conll", [Document(name="a", text="Not done"), with_spans("Done")])
    undone, done = read(file("a.conll", content)).documents
    assert (undone.annotations, done.annotations[0].spans) == ([], {"entity": []})
