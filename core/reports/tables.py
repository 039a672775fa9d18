"""A table, and its forms in CSV, Markdown and LaTeX."""

import base64
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import attrs
from pylatexenc.latexencode import UnicodeToLatexEncoder

from heurion.io import write_atomically
from heurion.io.spreadsheets import csv_file

MEDIA_TYPES = {"csv": "text/csv", "md": "text/markdown", "tex": "application/x-tex"}
ROWS_PER_PAGE = 40
PROSE = 50
"""A cell of more characters is wrapped."""
_NAMED = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "`": "asciigrave"}
_NAMED |= {"<": "less", ">": "greater", "|": "bar", '"': "quotedbl"}
"""The characters that LaTeX prints only by a command, such as `\\textless`."""
_LATEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    # Right after a row's `\\` or a rule, `[` and `*` would be read as part of that command.
    | {character: f"{{{character}}}" for character in "[*"}
    | {character: rf"\text{name}{{}}" for character, name in _NAMED.items()}
)
_SYMBOLS = UnicodeToLatexEncoder(non_ascii_only=True, unknown_char_warning=False)


@attrs.frozen
class Column:
    """A column's heading, and how its values are printed."""

    heading: str
    format: str | None = None
    """How numbers are printed; none for a column of text. CSV keeps every digit."""

    @property
    def numeric(self) -> bool:
        """Whether the column holds numbers, which are aligned on the right."""
        return self.format is not None

    def print(self, value: Any) -> str:
        """Returns a value as one line of text."""
        if value is None:
            return ""
        return _one_line(value) if self.format is None else format(value, self.format)


Row = dict[Column, Any]
"""The value in each column, in the table's order."""


@attrs.frozen(slots=False)
class Table:
    """Rows of values under columns. The name is that of the table's files."""

    name: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    bold: frozenset[tuple[int, int]] = frozenset()
    """The (row, column) of the cells that stand out."""

    @classmethod
    def of(cls, name: str, rows: Sequence[Row], bold: Iterable[tuple[int, int]] = ()) -> Self:
        """Returns a table from rows that each give a value for the same columns."""
        columns = list(rows[0]) if rows else []
        return cls(name, columns, [list(row.values()) for row in rows], frozenset(bold))

    def printed(self, limit: int | None = None) -> Iterator[list[tuple[str, bool]]]:
        """Yields the first rows, with each cell's text and whether it is bold."""
        for r, row in enumerate(self.rows[:limit]):
            cells = enumerate(zip(self.columns, row, strict=True))
            yield [(column.print(value), (r, c) in self.bold) for c, (column, value) in cells]

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The table as a file of each format, by the file's ending."""
        return {
            "csv": csv_file([[column.heading for column in self.columns], *self.rows]),
            "md": self._markdown().encode(errors="replace"),
            "tex": self._latex().encode(errors="replace"),
        }

    def link(self, suffix: str) -> str:
        """Returns a data URL that holds the file, so that the page needs no file beside it."""
        return f"data:{MEDIA_TYPES[suffix]};base64,{base64.b64encode(self.files[suffix]).decode()}"

    def save(self, folder: Path) -> None:
        """Writes the table's files. If it has no rows, those of an earlier report are removed."""
        for suffix in MEDIA_TYPES:
            path = folder / f"{self.name}.{suffix}"
            if self.rows:
                write_atomically(path, self.files[suffix])
            else:
                path.unlink(missing_ok=True)

    def _markdown(self) -> str:
        escape = partial(re.sub, r"[\\`*_\[\]<>|&~$@:]", r"\\\g<0>")
        lines = [
            [escape(_one_line(column.heading)) for column in self.columns],
            ["---:" if column.numeric else "---" for column in self.columns],
        ]
        for row in self.printed():
            lines.append([f"**{escape(text)}**" if bold else escape(text) for text, bold in row])
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def _latex(self) -> str:
        def line(cells: Iterable[str]) -> str:
            return " & ".join(cells) + r" \\"

        rows = list(self.printed())
        wraps = [any(len(row[c][0]) > PROSE for row in rows) for c in range(len(self.columns))]
        alignment = "".join(
            "r" if column.numeric else r"p{0.35\linewidth}" if wrap else "l"
            for column, wrap in zip(self.columns, wraps, strict=True)
        )
        long = len(rows) > ROWS_PER_PAGE or any(wraps)
        environment = "longtable" if long else "tabular"
        packages = "amssymb,booktabs,longtable" if long else "amssymb,booktabs"
        lines = [
            rf"% \usepackage[T1]{{fontenc}} \usepackage{{{packages}}}",
            rf"\begin{{{environment}}}{{{alignment}}}",
            r"\toprule",
            line(map(_latex_heading, self.columns)),
            r"\midrule\endhead" if long else r"\midrule",
            *(line(map(_latex_cell, self.columns, row)) for row in rows),
            r"\bottomrule",
            rf"\end{{{environment}}}",
        ]
        return "\n".join(lines) + "\n"


def _latex_heading(column: Column) -> str:
    """Returns a heading, on several lines if it is above numbers, so that wide tables fit."""
    parts = textwrap.wrap(_one_line(column.heading), 7, break_long_words=False)
    if not column.numeric or len(parts) < 2:
        return _in_latex(_one_line(column.heading))
    return r"\shortstack[r]{" + r"\\".join(map(_in_latex, parts)) + "}"


def _latex_cell(column: Column, cell: tuple[str, bool]) -> str:
    text, bold = cell
    text = text.replace("-", "$-$") if column.numeric else _in_latex(text)
    return rf"\textbf{{{text}}}" if bold else text


def _in_latex(text: str) -> str:
    text = re.sub(r"([-,'])(?=\1)", r"\1{}", text.translate(_LATEX))  # prevents ligatures
    return text if text.isascii() else str(_SYMBOLS.unicode_to_latex(text))


def _one_line(value: Any) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", str(value))
