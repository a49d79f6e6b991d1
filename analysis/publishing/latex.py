"""Tables as LaTeX. They need only the booktabs package."""

import re
from collections.abc import Iterable

from analysis.measures import Figure
from analysis.publishing.table import Cell, Table, interval, spelled

_SPECIALS = {
    **{mark: f"\\{mark}" for mark in "{}$&#_%"},
    # After the end of a row, these two would be taken for its options.
    **{mark: f"{{{mark}}}" for mark in "[*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\texttt{\char34}",
    # Doubled, these would become one sign.
    "-": r"-\/",
    ",": r",\/",
}
_SPECIAL = re.compile(r"""[{}$&#_%\[*\\^~<>|`"]|(?<![^\W\d_])'|-(?=-)|,(?=,)""")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_PIECES = re.compile(r".{1,10}")
# About as many characters as fit across a page of the article class with 2 cm margins.
_ACROSS = 105
_WRAPPED_ABOVE, _SMALL_ABOVE = 30, 30
_LONGEST_FLOAT = 55

_DOCUMENT = r"""% Compile with pdflatex or, for scripts other than Latin, with xelatex and a font for them.
\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,iftex,longtable}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage{fontspec}\fi
\begin{document}
"""


def escaped(text: str) -> str:
    """Text that LaTeX prints as it is, and can break even if it has no spaces."""
    words = (
        r"\allowbreak{}".join(map(_escaped, _PIECES.findall(word)))
        if len(word) > _WRAPPED_ABOVE
        else _escaped(word)
        for word in _BLANKS.split(text)
    )
    return " ".join(words)


def as_latex(table: Table) -> str:
    about = f"{table.title}, layer “{table.layer}”" if table.layer else table.title
    has_intervals = any(interval(cell) for row in table.shown for cell in row)
    brackets = ["Brackets hold a 95% confidence interval."] * has_intervals
    caption = escaped(" ".join([f"{about}.", table.caption, *brackets, *table.notes]))
    caption = rf"\caption{{{caption}}}\label{{tab:{table.name}}}"
    columns = f"{{@{{}}{_columns(table)}@{{}}}}"
    head = [r"\toprule", _row(map(_heading, table.headings, table.kinds)), r"\midrule"]
    body = [*(_row(map(_cell, row)) for row in table.shown), r"\bottomrule"]
    if _lines(table) > _LONGEST_FLOAT:
        lines = [r"% Needs \usepackage{booktabs,longtable}", r"{\small"]
        lines += [rf"\begin{{longtable}}{columns}", rf"{caption}\\", *head, r"\endfirsthead"]
        lines += [*head, r"\endhead", *body, r"\end{longtable}}"]
    else:
        size = r"\footnotesize" if len(table.shown) > _SMALL_ABOVE else r"\small"
        lines = [r"% Needs \usepackage{booktabs}", r"\begin{table}[htbp]", rf"\centering{size}"]
        lines += [rf"\begin{{tabular}}{columns}", *head, *body, r"\end{tabular}"]
        lines += [caption, r"\end{table}"]
    return "\n".join([*lines, ""])


def document(chapters: Iterable[tuple[str, list[Table]]]) -> str:
    """One that compiles by itself: for each chapter, a paragraph and its tables' files."""
    lines = []
    for paragraph, tables in chapters:
        inputs = (rf"\input{{{table.name}}}" for table in tables)
        lines += [escaped(paragraph), "", *inputs, r"\clearpage"]
    return _DOCUMENT + "\n".join([*lines, r"\end{document}", ""])


def _escaped(word: str) -> str:
    return _SPECIAL.sub(lambda found: _SPECIALS[found[0]], word)


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading(text: str, kind: type[Cell]) -> str:
    """Over numbers, a long one takes two lines."""
    first, _, last = text.rpartition(" ")
    if kind in (str, Figure) or not first:
        return escaped(text)
    return rf"\shortstack[r]{{{escaped(first)}\\{escaped(last)}}}"


def _cell(cell: Cell) -> str:
    if not isinstance(cell, Figure):
        return escaped(spelled(cell))
    if cell.value is None:
        return rf"\emph{{{spelled(cell)}}}"
    return f"{spelled(cell)} {interval(cell)}".strip().replace("-", "$-$")


def _widths(table: Table) -> dict[int, int]:
    """In characters, for the columns of text that must wrap if the table is to fit."""
    needs = [
        max(
            len(heading) if kind in (str, Figure) else max(map(len, heading.split())),
            *(len(spelled(row[column]) + interval(row[column])) for row in table.shown),
            1,
        )
        for column, (heading, kind) in enumerate(zip(table.headings, table.kinds, strict=True))
    ]
    if (excess := sum(needs) + 3 * len(needs) - _ACROSS) <= 0:
        return {}
    long = {n: needs[n] for n, kind in enumerate(table.kinds) if kind is str and needs[n] > 15}
    room, weights = sum(long.values()) - excess, sum(need**0.5 for need in long.values())
    return {n: max(int(room * need**0.5 / weights), 10) for n, need in long.items()}


def _columns(table: Table) -> str:
    wrapped = _widths(table)
    return "".join(
        rf"p{{{wrapped[column] / _ACROSS:.2f}\linewidth}}"
        if column in wrapped
        else "l"
        if kind in (str, Figure)
        else "r"
        for column, kind in enumerate(table.kinds)
    )


def _lines(table: Table) -> int:
    wrapped = _widths(table).items()
    return sum(
        1 + max((len(spelled(row[column])) // width for column, width in wrapped), default=0)
        for row in table.shown
    )
