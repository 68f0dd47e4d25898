"""Tables and text as LaTeX, in which whatever a user wrote stays text. They need booktabs and graphicx."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from translator.evaluation.wording import Section

_WIDE_CELL, _LINES_A_TABLE = 45, 40  # A longer table is split, since one that runs on fails in two columns.
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        '"': "''",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}\allowbreak{}",
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
        "→": r"$\rightarrow$",
        "–": "--",
        "’": "'",
        "“": "``",
        "”": "''",
    }
)
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx,float,iftex}
\floatplacement{table}{H}
\floatplacement{figure}{H}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  % Other scripts show as "?". For those, use LuaLaTeX or XeLaTeX with a font that has them.
  \makeatletter\def\UTFviii@undefined@err#1{?}\makeatother
\fi
\sloppy
"""


def escaped(text: str) -> str:
    plain = " ".join(re.sub(r"[\0-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", text)).split())
    return re.sub("-(?=-)", "-\0", plain).translate(_ESCAPES).replace("\0", "{}")


def table(section: Section) -> str:
    rows = [list(map(_one_line, row)) for row in section.rows]
    is_wide = [max(len(row[index]) for row in rows) > _WIDE_CELL for index in range(len(section.columns))]
    kinds = "".join(
        rf"p{{{0.7 / sum(is_wide):.2f}\linewidth}}" if wide else "l" if index < section.text_columns else "r"
        for index, wide in enumerate(is_wide)
    )

    def line(cells: Sequence[str]) -> str:
        written = (escaped(cell) if at < section.text_columns else _figures(cell) for at, cell in enumerate(cells))
        return " & ".join(written) + r" \\"

    parts = []
    for number, some in enumerate(_split(rows, sum(is_wide))):
        caption = f"{section.title}, continued." if number else _titled(section.title, section.caption)
        parts += [
            r"\begin{table}",
            r"\centering\small",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{kinds}}}",
            *(r"\toprule", line(section.columns), r"\midrule", *map(line, some), r"\bottomrule"),
            r"\end{tabular}}",
            rf"\caption{{{escaped(caption)}}}" + rf"\label{{tab:{section.key}}}" * (not number),
            r"\end{table}",
        ]
    return "\n".join(parts) + "\n"


def document(title: str, tables: Sequence[str], figures: Sequence[tuple[str, str]]) -> str:
    """It puts `method.tex`, the tables and the figures together. Each figure is a name and a caption."""
    body = [rf"\section*{{{escaped(title)}}}", r"\input{method}", *(rf"\input{{tables/{name}}}" for name in tables)]
    for name, caption in figures:
        picture = rf"\includegraphics[width=0.7\linewidth,height=0.8\textheight,keepaspectratio]{{figures/{name}}}"
        body.append(rf"\begin{{figure}}\centering{picture}\caption{{{escaped(caption)}}}\end{{figure}}")
    return _PREAMBLE + "\n".join([r"\begin{document}", *body, r"\end{document}", ""])


def _titled(title: str, caption: str) -> str:
    return f"{title}{'.' * (not title.endswith('?'))} {caption}"


def _one_line(cell: object) -> str:
    first, _, rest = str(cell).partition("\n")
    return f"{first}; {rest}" if "(" in rest else f"{first} ({rest})" if rest else first


def _figures(cell: str) -> str:
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", escaped(cell))


def _split(rows: Sequence[Sequence[str]], wide_columns: int) -> Iterator[list[Sequence[str]]]:
    some, used = list[Sequence[str]](), 0
    for row in rows:
        lines = max(1, math.ceil(max(map(len, row)) * wide_columns / 80))
        if some and used + lines > _LINES_A_TABLE:
            yield some
            some, used = [], 0
        some.append(row)
        used += lines
    yield some
