"""From the text of a file to columns of cells, and from cells to numbers. What could mean two things is refused."""

import csv
import itertools
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple, Self

from theory import symbols
from theory.errors import TooLarge
from theory.formulas import as_formula

MOST_CELLS = 10**8

_DECIMAL = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_WITH_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)? ?%?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_DATE = re.compile(r"\d+([/.-])\d+\1\d+|\d+ ?- ?\d+|\d+[-. ]+[A-Za-z]{3}|[A-Za-z]{3}[- ]\d+")
_LIKE_DATA = re.compile(r"""[\s"';,|]*[+\-−(]?[.,]?\d""")
_NO_VALUE = re.compile(
    r"#.*[!?]|#?n/?a|nan|[+-]?inf|null|none|[-–—?]+|[+\-−]?[.,]?\d.*|[^#].*\d[.,/]\d.*", re.IGNORECASE
)
_COMMENT = re.compile(r"\s*#(\s|$)")
_FILLING = ' \t;,"|\xa0'
# Programs write a float with up to this many digits.
_FLOAT_DIGITS = 19


class Sheet(NamedTuple):
    """Columns of one length. For messages, row k is called `word` number `places[k]`."""

    header: list[str] | None
    columns: list[list[str]]
    places: Sequence[int]
    word: str = "line"

    def place(self, row: int) -> str:
        return f"{self.word} {self.places[row]}"

    def cell(self, row: int, column: int) -> str:
        return f"{self.place(row)}: {self.columns[column][row][:80]!r}"

    def rows_with(self, pattern: re.Pattern[str], column: int) -> list[int]:
        return list(itertools.compress(itertools.count(), map(pattern.fullmatch, self.columns[column])))

    def take(self, rows: Sequence[int]) -> Self:
        columns = [[cells[k] for k in rows] for cells in self.columns]
        return self._replace(columns=columns, places=[self.places[k] for k in rows])

    def turned(self) -> "Sheet":
        """The one row as a column."""
        return Sheet(None, [[cells[0] for cells in self.columns]], range(1, len(self.columns) + 1), "value")

    def numbers(self, column: int) -> list[Any]:
        cells = self.columns[column]
        whole = "".join(cells)
        if whole.isascii() and whole.isdecimal() and all(cells) and max(map(len, cells)) < 16:
            return list(map(float, cells))
        if "−" in whole:
            cells = [cell.replace("−", "-") for cell in cells]
        if "," in whole and (commas := [k for k, cell in enumerate(cells) if _WITH_COMMA.fullmatch(cell)]):
            where = self.cell(commas[0], column)
            if "." in whole:
                raise ValueError(f"{where} has a decimal comma, but other values have a point; use one of the two")
            if all(_THOUSANDS.fullmatch(cells[k]) for k in commas):
                raise ValueError(f"{where} may have a decimal comma or a thousands separator; use a point, or none")
            cells = list(cells)
            for k in commas:
                cells[k] = cells[k].replace(",", ".")
        values = list(map(number, cells))
        if (row := next((k for k, value in enumerate(values) if value is None), None)) is not None:
            if not cells[row]:
                raise ValueError(f"{self.place(row)}: the value is missing")
            date = "; a spreadsheet may have turned a fraction into a date" * bool(_DATE.fullmatch(cells[row]))
            raise ValueError(f"{self.cell(row, column)} is not a number, a fraction or a formula in n{date}")
        return values


def number(cell: str) -> Any:
    """A float where the cell is one as programs print it, an exact formula otherwise, or None for other text."""
    if _DECIMAL.fullmatch(cell):
        value, digits = float(cell), cell.lower().partition("e")[0].replace(".", "").lstrip("+-0")
        if not digits or (len(digits) <= _FLOAT_DIGITS and 1e-307 < abs(value) < 2**53):
            return value
        exact = as_formula(_unpadded(cell))
        return value if Decimal(repr(value)) == Decimal(cell) else exact
    if cell.endswith("%") and _DECIMAL.fullmatch(share := cell[:-1].strip()):
        return as_formula(_unpadded(share)) / 100
    if not re.search(r"\d|[/*(]", cell) or _DATE.fullmatch(cell):
        return None
    try:
        formula = as_formula(cell)
    except (ValueError, TypeError):
        return None
    return formula if formula.free_symbols <= {symbols.n} else None


def _unpadded(decimal: str) -> str:
    """Python's spelling has no 007."""
    return re.sub(r"^([+-]?)0+(?=\d)", r"\1", decimal)


def is_blank(line: str) -> bool:
    return not line.strip(_FILLING)


def is_comment(line: str) -> bool:
    return "#" in line and bool(_COMMENT.match(line))


def columns_of(lines: Iterable[str], delimiter: str | None) -> tuple[list[list[str]], list[int]]:
    """The columns, filled up with empty cells, and how many cells each row had. None separates at blanks."""
    rows: Iterable[list[str]] = (line.replace('"', "").split() for line in lines)
    if delimiter is not None:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    # A list for each row would double the time, all of it spent in the garbage collector.
    cells, widths = [], []
    try:
        for row in rows:
            cells += row
            widths.append(len(row))
    except csv.Error as error:
        raise ValueError(f"{error}; is a quotation mark not closed?") from None
    cells, width = list(map(str.strip, cells)), max(widths, default=0)
    if len(cells) == width * len(widths):
        return [cells[k::width] for k in range(width)], widths
    if width * len(widths) > MOST_CELLS:
        raise TooLarge(f"the limit on rows times columns is {MOST_CELLS}")
    starts = list(itertools.accumulate(widths[:-1], initial=0))
    return [
        [cells[at + k] if k < size else "" for at, size in zip(starts, widths, strict=True)] for k in range(width)
    ], widths


def cells_of(line: str, delimiter: str | None) -> list[str]:
    return [cell for (cell,) in columns_of([line], delimiter)[0]]


def _delimiter(data: list[str], above: str) -> str | None:
    """csv.Sniffer would split a column of decimal commas in two."""
    unquoted = [re.sub(r'"[^"]*"', "0", line) for line in data[:1000]]
    for delimiter in ";|":
        if any(delimiter in line for line in unquoted):
            return delimiter
    if any(re.search(r"[^\s,]\s*\t\s*[^\s,]", line) for line in unquoted):
        return "\t"
    if any(re.search(r"\d\s+[+-]?\.?\d", line) for line in unquoted):
        return None
    cells = [line.strip() for line in unquoted]
    if not all(_WITH_COMMA.fullmatch(cell) or "," not in cell for cell in cells) or "," in above:
        return ","
    # Each line is one number with a decimal comma, unless it is an index and a whole number.
    wholes = [cell.split(",")[0] for cell in cells if "," in cell]
    if not above and (set(wholes) - {"", "0", "1"} or (wholes == ["0", "1"] and len(cells) == 2)):
        raise ValueError(
            f"{cells[0]!r} may be one number with a decimal comma, or an index and a value; add a header line"
        )
    return ";"


def split(text: str) -> Sheet:
    """The rows from the first that starts with a number. Titles, comments, empty rows and columns are left out."""
    lines = ["", *text.split("\n")]
    first = next((k for k, line in enumerate(lines) if _is_data(line)), None)
    if first is None:
        raise ValueError("no line starts with a number")
    places = [k for k in range(first, len(lines)) if not is_blank(lines[k]) and not is_comment(lines[k])]
    above_at = next((k for k in range(first - 1, 0, -1) if not is_blank(lines[k])), 0)
    data, above = [lines[k] for k in places], lines[above_at].strip()
    delimiter = _delimiter(data, above)
    columns, widths = columns_of(data, delimiter)
    if len(widths) != len(data):
        raise ValueError("a quotation mark is not closed")
    used = [k for k, cells in enumerate(columns) if any(cells)]
    if len(used) == 1 and _NO_VALUE.fullmatch(above.strip('",;')):
        raise ValueError(f"line {above_at}: {above[:80]!r} is not a number; if it is a title, start it with '# '")
    header = cells_of(above.removeprefix("#"), delimiter)
    if len(header) <= used[-1] or (delimiter is None and len(header) > len(used)):
        return Sheet(None, [columns[k] for k in used], places)
    if missing := [name for k, name in enumerate(header) if k not in used and name.lower() == "rate"]:
        raise ValueError(f"the column {missing[0]!r} is empty")
    return Sheet([header[k] for k in used], [columns[k] for k in used], places)


def _is_data(line: str) -> bool:
    if not _LIKE_DATA.match(line):
        return number(line.strip(' "')) is not None
    # A title such as "2027 results" starts with a number too.
    return not re.match(r"\W*\d\S*\s+[A-Za-z]{3}", line)
