import conllu
import pytest

from annotator.corpus.document import AnnotationSet, Document, Relation, Span
from annotator.corpus.errors import InputError
from tests.formats.support import read, written

GERMAN = """\
# text = zum Haus geht's
1-2\tzum\t_\t_\t_\t_\t_\t_\t_\t_
1\tzu\tzu\tADP\t_\t_\t3\tcase\t3:case\t_
2\tdem\tder\tDET\t_\t_\t3\tdet\t_\t_
2.1\tganzen\t_\t_\t_\t_\t_\t_\t3:amod\t_
3\tHaus\tHaus\tNOUN\t_\t_\t4\tobl\t_\tGloss=house
4-5\tgeht's\t_\t_\t_\t_\t_\t_\t_\t_
4\tgeht\tgehen\tVERB\t_\t_\t0\troot\t_\t_
5\t's\tes\tPRON\t_\t_\t4\tnsubj\t_\t_

"""


def test_multiword_tokens_and_empty_nodes_come_back_unchanged(file):
    corpus = read(file("a.conllu", GERMAN))
    [document] = corpus.documents
    assert document.text == "zum Haus geht's"
    assert document.tokens == [(0, 3), (0, 3), (4, 8), (9, 13), (13, 15)]
    assert document.forms == ["zu", "dem", "Haus", "geht", "'s"]
    assert list(corpus.scheme.by_name) == ["upos", "lemma", "deprel"]
    assert document.annotations[0].relations["deprel"][2:4] == [
        Relation(3, 2, "obl"),
        Relation(3, 3, "root"),
    ]
    assert written("conllu", [document], corpus.scheme)[0].decode() == GERMAN


@pytest.mark.parametrize(
    "untidy",
    [
        GERMAN.replace("\n", "\r\n"),
        GERMAN.replace("\n", "\t\n").strip(),
        GERMAN.replace("\t", "  "),
        GERMAN.replace("\t_", "\t"),
    ],
    ids=["crlf", "trailing tabs", "spaces", "empty cells"],
)
def test_untidy_files_read_the_same(file, untidy):
    assert read(file("a.txt", untidy)).documents == read(file("a.conllu", GERMAN)).documents


def test_kept_rows_are_reported_once_the_tokens_change(file):
    [document] = read(file("a.conllu", GERMAN)).documents
    document.annotations, document.forms = [], None
    document.tokens = [(0, 3), (4, 8), (9, 15)]
    content, report = written("conllu", [document])
    assert [row["form"] for row in conllu.parse(content.decode())[0]] == ["zum", "Haus", "geht's"]
    assert "do not fit its tokens" in next(iter(report.notes))


def test_a_projects_own_layers_are_written_or_counted():
    work = AnnotationSet(
        "gold",
        finished=False,
        tags={"pos": ["proper noun", None, ".", "VB", "."]},
        spans={"entity": [Span(0, 3, "PER")]},
        relations={"link": [Relation(1, 0, "a"), Relation(2, 0, "b"), Relation(0, 3, "c")]},
    )
    content, report = written(
        "conllu", [Document(name="d", text="Ada left. Go!", annotations=[work])]
    )
    first, _ = conllu.parse(content.decode())
    assert first.metadata == {"newdoc id": "d", "sent_id": "d-1", "text": "Ada left."}
    assert (first[0]["xpos"], first[0]["head"], first[0]["deprel"]) == ("proper_noun", 2, "a")
    assert report.notes == {
        "annotation in the layer 'entity' left out": 1,
        "label written with _ for its spaces": 1,
        "relation between two sentences left out": 1,
        "second head of a token left out": 1,
        "unfinished annotation set written as if finished": 1,
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t4\tobl", "\t9\tobl", "line 6: the HEAD '9'"),
        ("\tGloss=house", "", "line 6: a CoNLL-U row has 10 columns"),
        ("3\tHaus", "1\tHaus", "line 6: the ID is '1' where 3 should come"),
    ],
)
def test_errors_name_the_line(file, old, new, message):
    with pytest.raises(InputError, match=message):
        read(file("a.conllu", GERMAN.replace(old, new)))
