"""Tables as LaTeX. Each says which packages it needs."""

import re
from collections.abc import Iterable

from analysis.measures import Figure
from analysis.publishing.table import Cell, Table, interval, signed, spelled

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
    "−": "$-$",
    # Doubled, these would become one sign.
    "-": r"-\/",
    ",": r",\/",
}
_SPECIAL = re.compile(r"""[{}$&#_%\[*\\^~<>|`"−]|(?<![^\W\d_])'|-(?=-)|,(?=,)""")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_PIECES = re.compile(r".{1,6}")
# About as many characters as fit across a page of the article class with 2 cm margins.
_ACROSS = 105
_LONGEST_WORD, _NARROWEST = 12, 16
# In lines.
_SMALL_ABOVE = 30
_LONGEST_FLOAT = 55

_DOCUMENT = r"""% For pdflatex. Scripts other than Latin need xelatex, and a font that has them.
\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{array,booktabs,iftex,longtable}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage{fontspec}\fi
\makeatletter\setlength{\@fptop}{0pt}\setlength{\@fpsep}{2em}\makeatother
\setlength{\parindent}{0pt}
\begin{document}
"""


def escaped(text: str, longest: int = 3 * _LONGEST_WORD) -> str:
    """Text that LaTeX prints as it is. A line may break inside any word past the `longest`."""
    words = (
        r"\allowbreak{}".join(map(_escaped, _PIECES.findall(word)))
        if len(word) > longest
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
    wrapped = _widths(table)
    columns = f"{{@{{}}{_columns(table, wrapped)}@{{}}}}"
    head = [r"\toprule", _row(map(_heading, table.headings, table.kinds)), r"\midrule"]
    body = [_row(_cell(cell, n in wrapped) for n, cell in enumerate(row)) for row in table.shown]
    body.append(r"\bottomrule")
    height = _height(table, wrapped)
    size = r"\footnotesize" if height > _SMALL_ABOVE else r"\small"
    size += r"\setlength{\tabcolsep}{4pt}"
    packages = ["array"] * bool(wrapped) + ["booktabs"]
    if height > _LONGEST_FLOAT:
        packages.append("longtable")
        lines = [f"{{{size}", rf"\begin{{longtable}}{columns}", rf"{caption}\\", *head]
        lines += [r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}}"]
    else:
        lines = [r"\begin{table}[htbp]", rf"\centering{size}", rf"\begin{{tabular}}{columns}"]
        lines += [*head, *body, r"\end{tabular}", caption, r"\end{table}"]
    return "\n".join([rf"% Needs \usepackage{{{','.join(packages)}}}", *lines, ""])


def document(chapters: Iterable[tuple[str, list[Table]]], references: Iterable[str]) -> str:
    """One that compiles by itself: for each chapter, a paragraph and its tables' files."""
    lines = []
    for paragraph, tables in chapters:
        inputs = (rf"\input{{{table.name}}}" for table in tables)
        lines += [escaped(paragraph), "", *inputs, r"\clearpage"]
    if papers := [rf"{escaped(paper)}\par\medskip" for paper in references]:
        lines += [r"\section*{References}", *papers]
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


def _cell(cell: Cell, is_wrapped: bool) -> str:
    if isinstance(cell, str):
        return escaped(cell, _LONGEST_WORD) if is_wrapped else escaped(cell)
    if isinstance(cell, Figure) and cell.value is None:
        return rf"\emph{{{spelled(cell)}}}"
    return escaped(signed(f"{spelled(cell)} {interval(cell)}".strip())).replace("{[}", "[")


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
    if (excess := sum(needs) + 2 * len(needs) - _ACROSS) <= 0:
        return {}
    long = {
        n: needs[n] for n, kind in enumerate(table.kinds) if kind is str and needs[n] > _NARROWEST
    }
    room, weights = sum(long.values()) - excess, sum(need**0.5 for need in long.values())
    return {n: max(int(room * need**0.5 / weights), _NARROWEST) for n, need in long.items()}


def _columns(table: Table, wrapped: dict[int, int]) -> str:
    columns = ["l" if kind in (str, Figure) else "r" for kind in table.kinds]
    for column, width in wrapped.items():
        columns[column] = rf">{{\raggedright\arraybackslash}}p{{{width / _ACROSS:.2f}\linewidth}}"
    return "".join(columns)


def _height(table: Table, wrapped: dict[int, int]) -> int:
    return sum(
        1 + max((len(spelled(row[n])) // width for n, width in wrapped.items()), default=0)
        for row in table.shown
    )
