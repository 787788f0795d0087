"""Where in a text file the runs stand: one number a line, or in columns under a header."""

import itertools
import re

from sim.outside.headings import is_time, name_of
from theory.descriptions.table_cells import Sheet, cells_of, columns_of, is_blank, is_comment, split

UNFINISHED = re.compile(r"[<>≥].*|timed? ?out|dnf|fail(ed|ure)?|\+?inf(inity)?|∞|nan|n/?a|none|-1?|", re.IGNORECASE)
_SPOILT_TIME = re.compile(r"[^\d=#]{1,7}\d+|\d+ \w+")
_BLOCK_HEADING = re.compile(r"^ *\d+ *\n\s*(#.*)\n\s*\d+ *$", re.MULTILINE)
_MOST_TITLE_LINES = 50
_PLAIN_LINES = re.compile(r"(?: *+(?:[0-9]++(?:\.0)?|inf)? *+\n)++", re.IGNORECASE)


def _below_header(lines: list[str], column: str | int | None) -> Sheet | None:
    """The rows under a header that names the times. Unlike those that `split` finds, they may start with text."""
    filled = list(itertools.islice((k for k, line in enumerate(lines) if not is_blank(line)), _MOST_TITLE_LINES))

    def as_header(line: str) -> tuple[str, list[str]] | None:
        for delimiter in (delimiter for delimiter in "\t;,|" if delimiter in line):
            cells = cells_of(line, delimiter)
            is_named = (is_time(cell) or name_of(cell) == name_of(str(column)) for cell in cells)
            if len(cells) > 1 and not any(re.fullmatch(r"[\d.,]+", cell) for cell in cells) and any(is_named):
                return delimiter, cells
        return None

    headers = {k: found for k in filled if (found := as_header(lines[k]))}
    # A title may look like a header, but then the real one follows before any number.
    first_data = next((k for k in filled if k not in headers and re.search(r'(^|[\t;,|])[ "]*\d', lines[k])), None)
    at = max((k for k in headers if first_data is None or k < first_data), default=min(headers, default=None))
    if at is None:
        return None
    delimiter, header = headers[at]
    repeated = lines[at].lstrip("\ufeff")
    places = [
        k
        for k, line in enumerate(lines[at + 1 :], at + 2)
        if not is_blank(line) and not is_comment(line) and line.lstrip("\ufeff") != repeated
    ]
    columns, widths = columns_of((lines[k - 1] for k in places), delimiter)
    if len(columns) <= 1:
        return None
    width = max((k for k, heading in enumerate(header) if heading), default=0) + 1
    sheet = Sheet(header[:width], columns[:width], places)
    if len(widths) < len(places):
        if sum(lines[k - 1].count('"') for k in places) % 2:
            raise ValueError("a quotation mark is not closed")
        # A quoted cell spans lines, so only the rows can be counted.
        sheet = sheet._replace(places=range(1, len(widths) + 1), word="row")
    if min(widths) < width or any(map(any, columns[width:])):
        odd = next(k for k, size in enumerate(widths) if size < width or any(cells[k] for cells in columns[width:]))
        raise ValueError(
            f"{sheet.place(odd)} has {widths[odd]} cells, but the header has {width}; "
            "is a value missing, a quotation mark open, or a separator inside a number?"
        )
    return sheet


def sheet_of(text: str, column: str | int | None) -> Sheet:
    # `split` would take the runs that were cut off before the first time as a title.
    if text.strip() and _PLAIN_LINES.fullmatch(text + "\n"):
        cells = text.split()
        if len(cells) > text.rstrip().count("\n"):
            return Sheet(None, [cells], range(1, len(cells) + 1))
        return Sheet(None, [cells], [k for k, line in enumerate(text.split("\n"), 1) if line.strip()])
    lines = text.split("\n")
    if "#" in text and (heading := _BLOCK_HEADING.search(text)):
        raise ValueError(
            f"{heading[1].strip()!r} stands between times, and may head another experiment; split the file"
        )
    if sheet := _below_header(lines, column):
        return sheet
    sheet = split(text)
    for line in lines[: sheet.places[0] - 1]:
        if (cell := line.strip(' \t;,"')) and UNFINISHED.fullmatch(cell):
            raise ValueError(f"{cell!r} stands above the first time; write the budget for a run that was cut off")
        if _SPOILT_TIME.fullmatch(cell):
            raise ValueError(f"{cell!r} is not a number; if it is a title, start it with '# '")
    is_one_row = len(sheet.places) == 1 and len(sheet.columns) > 2 and sheet.header is None
    return sheet.turned() if is_one_row else sheet
