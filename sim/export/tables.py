"""Tables as CSV and HTML, and in files."""

import csv
import html
import io
import os
import re
from typing import Any

from sim.export.cells import RIGHT_DIGITS, header_and_rows, is_number
from sim.export.files import PathLike, check_table_path, drafting
from sim.export.latex import to_latex

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r\n]")
_SIGNED_NUMBER = re.compile(r"[+-](inf|\d+\.?\d*([eE][+-]?\d+)?)")


def _inert(cell: Any) -> str:
    text = "" if cell is None else str(cell)
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def to_csv(table: Any) -> str:
    """A pandas frame, a dict of columns or `Runs` as CSV, with every digit of each float.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.

    >>> print(to_csv({"algorithm": ["(1+1) EA", "=EA"], "mean": [8573.5, None]}))
    algorithm,mean
    (1+1) EA,8573.5
    '=EA,
    """
    header, rows = header_and_rows(table)
    lines = []
    for row in (header, *rows):
        # Where the separator is a semicolon or a tab, a spreadsheet would start a cell within unquoted text.
        cells = list(map(_inert, row))
        quoting: Any = csv.QUOTE_ALL if re.search(r"[;\t\r]", "".join(cells)) else csv.QUOTE_MINIMAL
        csv.writer(line := io.StringIO(), lineterminator="\n", quoting=quoting).writerow(cells)
        lines.append(line.getvalue())
    return "".join(lines)


def to_html(table: Any) -> str:
    """The same as an HTML table, in ASCII.

    >>> print(to_html({"<b>": [1.5]}))
    <table>
    <tr><th>&lt;b&gt;</th></tr>
    <tr><td style="text-align: right">1.5</td></tr>
    </table>
    """

    def tagged(cell: Any, tag: str) -> str:
        text = "" if cell is None else f"{cell:.{RIGHT_DIGITS}g}" if isinstance(cell, float) else str(cell)
        style = ' style="text-align: right"' * is_number(cell)
        return f"<{tag}{style}>{html.escape(text).encode('ascii', 'xmlcharrefreplace').decode()}</{tag}>"

    header, rows = header_and_rows(table)
    lines = ("".join(tagged(cell, "th" if row is header else "td") for cell in row) for row in (header, *rows))
    return "\n".join(["<table>", *(f"<tr>{line}</tr>" for line in lines), "</table>\n"])


def save(table: Any, path: PathLike) -> None:
    """Save a table as .csv, .tex or .html. An existing file is replaced only by a complete new one.

    Of a sweep, LaTeX gets the labels and the results, since all columns would not fit on a page.
    """
    target = check_table_path(path)
    suffix = target.suffix.lower()
    if suffix == ".tex" and {"source", "algorithm_text"} <= set(names := list(getattr(table, "columns", ()))):
        results = [name for name in ("mean", "low", "high", "runs", "unit") if name in names]
        troubles = ["status"] * bool("status" in names and (table["status"] != "ok").any())
        table = table[[*names[: names.index("source") + 1], *results, *troubles]].dropna(axis=1, how="all")
    text = {".csv": to_csv, ".tex": to_latex, ".html": to_html}[suffix](table)  # type: ignore[operator]
    with drafting(target) as draft, draft.open("x", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
