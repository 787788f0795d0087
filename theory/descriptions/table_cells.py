"""From the text of a file to rows of cells, and from cells to numbers. What could mean two things is refused."""

import csv
import re
from decimal import Decimal
from typing import Any, NamedTuple

from theory import symbols
from theory.formulas import as_formula

_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_WITH_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)? ?%?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_DATE = re.compile(r"\d+([/.-])\d+\1\d+|\d+ ?- ?\d+|\d+[-. ]+[A-Za-z]{3}|[A-Za-z]{3}[- ]\d+")
_LIKE_DATA = re.compile(r"""[\s"';,|]*[+\-−(]?[.,]?\d""")
_NO_VALUE = re.compile(
    r"#.*[!?]|#?n/?a|nan|[+-]?inf|null|none|[-–—?]+|[+\-−]?[.,]?\d.*|[^#].*\d[.,/]\d.*", re.IGNORECASE
)
# Programs write a float with up to this many digits.
_FLOAT_DIGITS = 19


class Row(NamedTuple):
    place: str
    cells: list[str]


def number(cell: str) -> Any:
    """A float where the cell is one as programs print it, an exact formula otherwise, or None for other text."""
    if _DECIMAL.fullmatch(cell):
        value = float(cell)
        if len(cell) < 16 and "e" not in cell.lower():
            return value
        decimal = Decimal(cell)
        fits = len(decimal.as_tuple().digits) <= _FLOAT_DIGITS and 1e-307 < abs(value) < 2**53
        return value if fits or Decimal(repr(value)) == decimal else as_formula(cell.lstrip("+"))
    if cell.endswith("%") and _DECIMAL.fullmatch(share := cell[:-1].strip()):
        return as_formula(Decimal(share)) / 100
    if not re.search(r"\d|[/*(]", cell) or _DATE.fullmatch(cell):
        return None
    try:
        formula = as_formula(cell)
    except (ValueError, TypeError):
        return None
    return formula if formula.free_symbols <= {symbols.n} else None


def numbers(rows: list[Row], column: int) -> list[Any]:
    cells = [row.cells[column].replace("−", "-") for row in rows]
    commas = [k for k, cell in enumerate(cells) if "," in cell and _WITH_COMMA.fullmatch(cell)]
    if commas:
        where = f"{rows[commas[0]].place}: {cells[commas[0]]!r}"
        if any("." in cell for cell in cells):
            raise ValueError(f"{where} has a decimal comma, but other values have a point; use one of the two")
        if all(_THOUSANDS.fullmatch(cells[k]) for k in commas):
            raise ValueError(f"{where} may have a decimal comma or a thousands separator; use a point, or no separator")
        for k in commas:
            cells[k] = cells[k].replace(",", ".")
    values = [number(cell) for cell in cells]
    for row, cell, value in zip(rows, cells, values, strict=True):
        if value is None:
            cause = f"{cell!r} is not a number, a fraction or a formula in n" if cell else "the value is missing"
            date = "; a spreadsheet may have turned a fraction into a date" * bool(_DATE.fullmatch(cell))
            raise ValueError(f"{row.place}: {cause}{date}")
    return values


def _delimiter(data: list[str], above: str) -> str | None:
    """The separator of the columns. None stands for blanks."""
    unquoted = [re.sub(r'"[^"]*"', "0", line) for line in data[:1000]]
    for delimiter in ";|":
        if any(delimiter in line for line in unquoted):
            return delimiter
    if any(re.search(r"[^\s,]\s*\t\s*[^\s,]", line) for line in unquoted):
        return "\t"
    if any(re.search(r"\d\s+[+-]?\.?\d", line) for line in unquoted):
        return None
    cells = [line.strip() for line in unquoted]
    if not all(_WITH_COMMA.fullmatch(cell) or "," not in cell for cell in cells) or re.fullmatch(r"[^,]*,.*", above):
        return ","
    # Each line is one number with a decimal comma, unless it is an index and a whole number.
    wholes = [cell.split(",")[0] for cell in cells if "," in cell]
    if not above and (set(wholes) - {"", "0", "1"} or (wholes == ["0", "1"] and len(cells) == 2)):
        raise ValueError(
            f"{cells[0]!r} may be one number with a decimal comma, or an index and a value; add a header line"
        )
    return ";"


def split(text: str) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the rows. Titles above them, comments and empty rows are left out."""
    if "\0" in text:
        raise ValueError("it is not text in UTF-8; save it as CSV (UTF-8), JSON or .npy")
    lines = [(k, line) for k, line in enumerate(text.splitlines(), 1) if line.strip(' \t;,"|\xa0')]
    first = next((k for k, (_, line) in enumerate(lines) if _is_data(line)), None)
    if first is None:
        raise ValueError("no line starts with a number")
    data = [(k, line) for k, line in lines[first:] if not re.match(r"\s*#(\s|$)", line)]
    above = lines[first - 1][1].strip() if first else ""
    delimiter = _delimiter([line for _, line in data], above)

    def cells_of(lines: list[str]) -> list[list[str]]:
        if delimiter is None:
            return [[cell.strip('"') for cell in line.split()] for line in lines]
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=False)
        return [[cell.strip() for cell in row] for row in rows]

    if len(cells := cells_of([line for _, line in data])) != len(data):
        raise ValueError("a quotation mark is not closed")
    header = cells_of([above.removeprefix("#")])[0] if above.strip("#") else []
    used = [k for k in range(max(map(len, cells))) if any(k < len(row) and row[k] for row in cells)]
    if len(used) == 1 and _NO_VALUE.fullmatch(above.strip('",;')):
        raise ValueError(f"line {lines[first - 1][0]}: {above!r} is not a number; if it is a title, start it with '# '")
    rows = [
        Row(f"line {k}", [row[c] if c < len(row) else "" for c in used])
        for (k, _), row in zip(data, cells, strict=True)
    ]
    if len(header) <= used[-1] or (delimiter is None and len(header) > len(used)):
        return None, rows
    if missing := [name for k, name in enumerate(header) if name and k not in used and name.lower() == "rate"]:
        raise ValueError(f"the column {missing[0]!r} is empty")
    return [header[k] for k in used], rows


def _is_data(line: str) -> bool:
    if not _LIKE_DATA.match(line):
        return number(line.strip(' "')) is not None
    # A title such as "2027 results" starts with a number too.
    return not re.match(r"\W*\d\S*\s+[A-Za-z]{3}", line)
