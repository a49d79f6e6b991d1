import pytest

from annotator.corpus.errors import InputError
from tests.formats.support import read

LONG = "item,annotator,label,gold\n007,ann,yes,no\n8,ann,no,\n007,bob,NA,no\n"


def labels(corpus):
    return {
        document.name: {work.author: work.labels["label"][0] for work in document.annotations}
        for document in corpus.documents
    }


@pytest.mark.parametrize(
    "content",
    [
        LONG,
        LONG.replace(",", "\t"),
        LONG.replace(",", ", ").replace("\n", "\r\n"),
        "sep=;\n" + LONG.replace(",", ";"),
        "Ratings, round 1\n,,,\n" + LONG + ",,,\nExported on Monday\n",
        LONG.replace("item,annotator,label", "Item ID,WorkerId,Rating"),
        LONG.replace("007,ann", "007,ann,no,no\n007,ann") + LONG.splitlines()[0],
    ],
    ids=["plain", "tabs", "spaced", "semicolons", "title", "headings", "repeats"],
)
def test_long_tables(file, content):
    assert labels(read(file("a.csv", content))) == {
        "007": {"ann": "yes", "gold": "no", "bob": "NA"},
        "8": {"ann": "no"},
    }


def test_a_quoted_cell_is_one_document(file):
    corpus = read(file("a.csv", '\ufefftext,label,genre\n"a,\nb",X,news\n'))
    assert [(one.text, one.meta) for one in corpus.documents] == [("a,\nb", {"genre": "news"})]
    assert labels(corpus) == {"a": {"gold": "X"}}


def test_quotation_marks_in_a_plain_tsv_are_text(file):
    corpus = read(file("a.tsv", 'id\ttext\n1\t"Go," she said.\n2\t"No\n'))
    assert [document.text for document in corpus.documents] == ['"Go," she said.', '"No']


def test_labels_that_look_alike_are_reported(file):
    corpus = read(file("a.csv", "item,worker,label,gold\n1,a,3,3.0\n"))
    assert labels(corpus) == {"1": {"a": "3", "gold": "3.0"}}
    assert corpus.notes == {"label kept apart from one that differs only in case or a final .0": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item,ann,bob\n1,yes,no\n", "without known headings"),
        ("text,label\nwell, yes,X\n", "line 2: there are 2 headings, and this row has 3"),
        ('text,label\n"open,X\nb,Y\n', "line 2: the quotes"),
        ("item,worker,label\n1,,X\n", "line 2: this row has no annotator"),
        ("item,worker,label,text\n1,a,X,One\n1,b,X,Two\n", "line 3: .* another text on line 2"),
        ("item,who,label\n1,a,X\n1,b,Y\n", "line 3: an earlier document is also called '1'"),
    ],
)
def test_refusals(file, content, message):
    with pytest.raises(InputError, match=message):
        read(file("a.csv", content))
