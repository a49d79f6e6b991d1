"""The page, CSV and LaTeX show the same tables, and text stays text in each."""

import io
import re
import shutil
import subprocess
import zipfile
from urllib.request import urlopen

import pytest
from lxml import html

from analysis.measures import agreement
from analysis.publishing import as_html, as_zip, table_files
from analysis.publishing.latex import escaped
from annotator.corpus.scheme import parse_scheme
from tests.publishing.corpora import NASTY, corpus, csv_rows, page_rows, report_on, scheme_with


@pytest.fixture(scope="module")
def nasty():
    documents = corpus(NASTY[:6], labels=NASTY)
    for document in documents[::2]:
        document.meta["round"] = "one\n\n\x07</td>"
    return report_on(documents, ["entity", "topic"], scheme=scheme_with(NASTY), subject=NASTY[0])


def latex_rows(content):
    body = content.decode().split("\\midrule\n")[-1].partition("\\bottomrule")[0]
    return [line.removesuffix(r" \\").split(" & ") for line in body.splitlines()]


def numbers(cells):
    text = " ".join(cells).replace("$-$", "-").replace("−", "-")
    return [float(one.replace(",", "")) for one in re.findall(r"-?\d[\d,]*\.?\d*", text)]


@pytest.mark.parametrize("layer", scheme_with().layers, ids=lambda layer: layer.name)
def test_the_measures_are_those_of_the_json_report(layer):
    documents = corpus()
    expected, report = (
        agreement(documents, layer),
        report_on(documents, [layer.name], all_measures=True),
    )
    rows = csv_rows(table_files(report)[f"{layer.name}-measures.csv"])[1:]
    assert [row[1:6] for row in rows] == [
        [
            str("" if part is None else part)
            for part in (one.value, one.low, one.high, one.undefined, count.items)
        ]
        for one, count in zip(expected.measures.values(), expected.counts.values(), strict=True)
    ]


def test_every_table_has_the_same_numbers_in_all_three():
    report = report_on(corpus(labels="ABCDEFGHIJK"), (), scheme=scheme_with("ABCDEFGHIJK"))
    page, files = as_html(report), table_files(report)
    assert len(report.tables) > 50
    for table in report.tables:
        shown, typeset = page_rows(page, table.name), latex_rows(files[f"{table.name}.tex"])
        exact = csv_rows(files[f"{table.name}.csv"])[1 : len(shown) + 1]
        for on_page, in_latex, in_csv in zip(shown, typeset, exact, strict=True):
            on_page = [str(float(one[:-1]) / 100) if one.endswith("%") else one for one in on_page]
            in_latex = [
                str(float(one[:-2]) / 100) if one.endswith("%") else one for one in in_latex
            ]
            assert numbers(on_page) == numbers(in_latex), table.name
            assert numbers(on_page) == pytest.approx(numbers(in_csv), abs=0.000501), table.name


def test_the_page_holds_its_tables_files_and_asks_for_nothing_else(nasty):
    page, files = html.fromstring(as_html(nasty)), table_files(nasty)
    links = page.xpath("//a[@download]")
    held = {one.get("download"): urlopen(one.get("href")).read() for one in links}
    assert held == {name: content for name, content in files.items() if name != "all.tex"}
    assert all(address.startswith(("data:", "#")) for _, _, address, _ in page.iterlinks())
    assert all(page.get_element_by_id(to[1:]) is not None for to in page.xpath("//nav/a/@href"))
    archive = zipfile.ZipFile(io.BytesIO(as_zip(nasty)))
    assert {name: archive.read(name) for name in archive.namelist()} == files


def test_markup_stays_text_on_the_page(nasty):
    page = as_html(nasty)
    assert not html.fromstring(page).xpath("//script | //img | //*[@onerror]")
    assert html.fromstring(page).findtext(".//h1") == NASTY[0]
    assert [row[0] for row in page_rows(page, "entity-scheme")] == NASTY
    assert [row[0] for row in page_rows(page, "entity-people")] == sorted(NASTY[:6])


def test_no_cell_of_a_csv_is_a_formula(nasty):
    files = {name: csv_rows(one) for name, one in table_files(nasty).items() if ".csv" in name}
    cells = {cell for rows in files.values() for row in rows for cell in row}
    assert {"'=HYPERLINK(A1)", "'@SUM(1)", "'-2+3"} < cells
    assert all(re.fullmatch(r"[-.e\d]+", one) for one in cells if one.startswith(tuple("=@+-")))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\input{a}", r"\textbackslash{}input\{a\}"),
        ("5% & $x_1^2$ #~", r"5\% \& \$x\_1\textasciicircum{}2\$ \#\textasciitilde{}"),
        ("[1cm] *", "{[}1cm] {*}"),
        ("`'' Cohen's", r"\textasciigrave{}\textquotesingle{}\textquotesingle{} Cohen's"),
        ("a--b\n\n\x07c", r"a-\/-b c"),
    ],
)
def test_latex_specials_stay_text(text, expected):
    assert escaped(text) == expected


def test_no_name_reaches_latex_as_a_command(nasty):
    tables = [one for name, one in table_files(nasty).items() if name.endswith(".tex")]
    assert any(rb"\textbackslash{}input\{secret\}" in one for one in tables)
    assert not any(rb"\input{secret}" in one or b"\x07" in one for one in tables)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(nasty, tmp_path):
    for name, content in table_files(nasty).items():
        (tmp_path / name).write_bytes(content)
    command = ["pdflatex", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_any_layer_name_gives_safe_and_distinct_file_names():
    scheme = parse_scheme([{"name": one, "kind": "span"} for one in ("../a", "A", "名前")])
    report = report_on([], (), scheme=scheme)
    files = table_files(report)
    assert len(files) == 2 * len(report.tables) + 1
    assert all(re.fullmatch(r"[a-z0-9_-]+\.(csv|tex)", name) for name in files)
