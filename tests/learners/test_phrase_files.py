import io

import openpyxl
import pytest

from analysis.learners.rules.phrase_files import read_phrase_file
from annotator.corpus.errors import InputError

PHRASES = ["Zürich Café", "Smith, Jones & Co", "Crédit Agricole"]


def lines(name, content):
    content = content.encode() if isinstance(content, str) else content
    return read_phrase_file(name, content, "ORG").lines


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\n".join(PHRASES)),
        ("a.txt", "\r\n \r\n".join(PHRASES * 2).encode("utf-8-sig")),
        ("a.TXT", "\r".join(PHRASES).encode("utf-16")),
        ("a.txt", "\n".join(PHRASES).encode("cp1252")),
        ("a", " Zu\u0308rich\u00a0Café\t\nSmith, Jones & Co\u200b\nCrédit  Agricole"),
        ("a.csv", 'Name\nZürich Café\n"Smith, Jones & Co"\nCrédit Agricole\n'),
        ("a.csv", 'Our firms\n""\nterms\n' + "\n".join(PHRASES)),
        ("a.csv", "sep=;\nid;Phrase;seen\n" + "".join(f"7;{one};no\n" for one in PHRASES)),
        ("a.csv", "Firms\nlabel, term\nPER, Ada\n" + "".join(f'org, "{a}"\n' for a in PHRASES)),
        ("a.txt", "PER\tAda\n" + "".join(f"ORG\t{one}\n" for one in PHRASES)),
        ("a.tsv", "".join(f"12\t{one}\n" for one in PHRASES)),
        ("a.xlsx", workbook(["Firms"], [], [None, "Term"], *([None, one] for one in PHRASES))),
        ("a.xlsx", workbook(*([one] for one in PHRASES))),
    ],
    ids=lambda value: value[:8] if isinstance(value, str) else "",
)
def test_a_list_is_read_however_it_was_saved(name, content):
    assert lines(name, content) == PHRASES


def test_phrases_that_look_like_something_else_are_kept():
    assert lines("a.txt", "name\n#tag\nAcme, Inc.") == ["name", "#tag", "Acme, Inc."]
    assert lines("a.csv", '"Weird" Al\nword\n1998') == ['"Weird" Al', "word", "1998"]
    assert lines("a.txt", "Acme, Zenith,Nadir") == ["Acme", "Zenith", "Nadir"]


def test_confidences_are_read_and_what_is_left_out_is_said():
    table = "term;type;confidence;by\nA;ORG;0,9;x\nB;ORG;75 %\nC;ORG;\nD;PER;1\nE;ORG;5E-01"
    found = read_phrase_file("a.csv", table.encode(), "ORG")
    assert found.lines == ["A = 90%", "B = 75%", "C", "E = 50%"]
    assert found.notes[1:] == [
        "Rows left out for their label (PER): 1.",
        "The phrases are from column 1.",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "a.txt: the file has no phrases"),
        ("a.csv", "term,label,confidence", "a.csv: the file has no phrases"),
        ("a.csv", "term,score\nA,0.5\nB,90", "a.csv, line 3: '90' is no confidence"),
        ("a.csv", "term,label\nAda,PER", r"no row has the label ORG \(they have: PER\)"),
        ("a.jsonl", '{"pattern": "Acme"}', "this is JSON"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(100), "a binary file"),
        ("a.xlsx", workbook(["Acme"])[:-200], "a.xlsx: "),
        ("a.txt", b"a\n" * 6_000_000, "at most 10 MB"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        lines(name, content)
