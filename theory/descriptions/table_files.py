"""Tables in files: CSV or other text, JSON and .npy. What `save_table` writes, `Table(path)` reads back unchanged."""

import csv
import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from theory import symbols
from theory.descriptions.base import as_list, spell
from theory.descriptions.table_cells import Sheet, number, split
from theory.descriptions.tables import Table
from theory.files import PathLike, check_file, drafting, read_text, reading
from theory.formulas import as_formula

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
SUFFIXES = (*_DELIMITERS, ".json", ".npy")
_INDEX_NAMES = {
    **dict.fromkeys(("i", "position", "positions", "pos", "bit"), symbols.i),
    **dict.fromkeys(("f", "fitness", "level"), symbols.f),
}
_COUNTER_NAMES = ("", "index", "idx", "j", "n", "no", "row", "id", "unnamed")
# Of several columns, the first of these is the table.
_VALUE_NAMES = "rate rates p p_i probability value values term k weight rls_rate progress".split()  # noqa: SIM905


def read_table(path: PathLike, by: sympy.Symbol | None) -> tuple[Any, sympy.Symbol]:
    """The entries in a file, and what they go by: as the file says, else as `by` says, else i."""
    path = Path(path).expanduser()
    with reading(f"a table from {path}"):
        if path.suffix.lower() == ".npy":
            return _from_array(path, by)
        text = read_text(path)
        return _from_json(text, by) if path.suffix.lower() == ".json" else _from_sheet(split(text), by)


def _from_array(path: Path, by: sympy.Symbol | None) -> tuple[Any, sympy.Symbol]:
    try:
        # A map never unpickles, and never takes the memory that a damaged header asks for.
        array = np.lib.format.open_memmap(path, "r")
    except OSError:
        raise
    except Exception as error:  # A damaged header fails in many ways.
        raise ValueError(f"it is not an array of numbers as numpy.save writes it ({error})") from None
    if array.dtype.names and array.ndim == 1:
        columns = {name: as_list(array[name], "a column").tolist() for name in array.dtype.names}
        return _from_columns(columns, by)
    if array.dtype.kind not in "fiu" or array.squeeze().ndim > 1:
        raise ValueError(f"it must hold one column of real numbers, not {array.dtype} of shape {array.shape}")
    return array.ravel(), by or symbols.i


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} stands twice")
    return table


def _from_json(text: str, by: sympy.Symbol | None) -> tuple[Any, sympy.Symbol]:
    data = json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=_once_each)
    if isinstance(data, dict) and data and all(key.strip().isdecimal() for key in data):
        data = {"index": list(data), "rate": list(data.values())}
    elif isinstance(data, list) and data and all(isinstance(record, dict) for record in data):
        data = {key: [record.get(key) for record in data] for key in {key: 0 for record in data for key in record}}
    elif isinstance(data, list):
        data = {"rate": data}
    if not isinstance(data, dict) or not any(isinstance(column, list) for column in data.values()):
        raise ValueError('it must hold a list of values, or lists by name as in {"i": [1, 2], "rate": [0.5, 0.25]}')
    for said in (value for key, value in data.items() if key.strip().lower() == "by"):
        by = _agreed(by, _INDEX_NAMES.get(_name(str(said))), f'"by": {said!r}')
    return _from_columns({key: column for key, column in data.items() if isinstance(column, list)}, by)


def _from_columns(columns: dict[str, list[Any]], by: sympy.Symbol | None) -> tuple[Any, sympy.Symbol]:
    if len(lengths := set(map(len, columns.values()))) > 1 or 0 in lengths:
        raise ValueError(f"its lists must have one length above 0, not {sorted(lengths)}")
    cells = [["" if cell is None else str(cell).strip() for cell in column] for column in columns.values()]
    return _from_sheet(Sheet(list(columns), cells, range(1, len(cells[0]) + 1), "entry"), by)


def _name(heading: str) -> str:
    """In lower case, without a unit or a remark."""
    return re.sub(r"[\s-]+", "_", re.split(r"[(\[:]", heading.lower())[0].strip(" #'"))


def _agreed(by: sympy.Symbol | None, said: sympy.Symbol | None, source: str) -> sympy.Symbol:
    if said is None:
        raise ValueError(f"{source} must be i or f")
    if by not in (None, said):
        raise ValueError(f"{source} says that the values go by {said}, not by {by}")
    return said


def _from_sheet(sheet: Sheet, by: sympy.Symbol | None) -> tuple[Any, sympy.Symbol]:
    width, is_one_row = len(sheet.columns), len(sheet.places) == 1
    if sheet.header is None and is_one_row and (width > 2 or (width == 2 and sheet.columns[0][0] not in ("0", "1"))):
        sheet, width = sheet.turned(), 1
    if sheet.header is None and (width > 2 or (width == 2 and is_one_row)):
        raise ValueError(f"it has {width} columns and no header to tell them apart; add one such as i,rate")
    header = sheet.header or ["index", "rate"][-width:]
    names = [_name(heading) for heading in header]
    indices = [k for k, name in enumerate(names) if name in _INDEX_NAMES]
    others = [k for k, name in enumerate(names) if k not in indices and (width == 1 or name not in _COUNTER_NAMES)]
    if len(others) != 1:
        best = next((name for name in _VALUE_NAMES if name in names and (name != "k" or names[0] != "k")), None)
        others = [k for k in others if names[k] == best] or others[1:] * (width == 2)
    if len(others) != 1 or len(indices) > 1:
        raise ValueError(
            f"the line above the values names the columns {', '.join(header)}; "
            "one must be named rate, and at most one i or f"
        )
    if re.search("%|percent", header[column := others[0]], re.IGNORECASE):
        raise ValueError(f"the column {header[column]!r} is in per cent; give the values as fractions of 1")
    if width > 1 and number(header[column]) is not None and not {*names} & {*_INDEX_NAMES, *_COUNTER_NAMES}:
        raise ValueError(f"the line {', '.join(header)} is neither a header nor an index with a value")
    if indices:
        by = _agreed(by, _INDEX_NAMES[names[indices[0]]], f"the column {header[indices[0]]!r}")
    counters = [k for k, name in enumerate(names) if k != column and (name in _COUNTER_NAMES or width == 2)]
    by = by or symbols.i
    if indices or counters:
        sheet = _in_order(sheet, (indices or counters[::-1])[0], by)
    return sheet.numbers(column), by


def _in_order(sheet: Sheet, column: int, by: sympy.Symbol) -> Sheet:
    """The rows, sorted by an index that must count up without gaps."""
    cells, first = sheet.columns[column], int(by == symbols.i)
    wanted = range(first, first + len(cells))
    if cells == list(map(str, wanted)):
        return sheet
    found: dict[float, int] = {}
    for row, cell in enumerate(cells):
        is_grouped = re.fullmatch(r"[1-9]\d{0,2}([,.' \xa0]\d{3})+", cell) and len(cells) >= 1000
        whole = re.sub(r"\D", "", cell) if is_grouped else cell.replace(",", ".")
        if not re.fullmatch(r"\d+(\.\d*)?([eE]\+?\d{1,2})?", whole) or float(whole) % 1:
            raise ValueError(f"{sheet.place(row)}: the index {cell[:80]!r} is not a whole number")
        if found.setdefault(float(whole), row) != row:
            raise ValueError(f"{sheet.place(row)}: {by} = {float(whole):.0f} stands twice")
    if min(found) == 1 - first:
        other = "by=f if it is the fitness" if first else "by=i if it is the position"
        raise ValueError(f"the index starts at {1 - first}, but {by} counts from {first}; renumber it, or pass {other}")
    if (gap := next((k for k in wanted if k not in found), None)) is not None:
        raise ValueError(f"the index has a gap: {by} = {gap} is missing")
    return sheet.take([found[k] for k in wanted])


def _plain(values: Any) -> list[Any]:
    """Finite floats as they are, and all else as text."""
    listed = values.tolist() if isinstance(values, np.ndarray) else values
    return [x if isinstance(x, float) and abs(x) < np.inf else "inf" if x == np.inf else spell(x) for x in listed]


def _write(path: Path, suffix: str, index: range, by: str, columns: dict[str, Any]) -> None:
    if suffix == ".npy":
        name, values = next(iter(columns.items()))
        array = np.array(values, float)
        if by == "f":
            array = np.rec.fromarrays([np.array(index), array], dtype=[(by, np.int64), (name, float)])
        with path.open("xb") as binary:
            np.save(binary, array)
        return
    plain = {by: list(index)} | {name: _plain(values) for name, values in columns.items()}
    with path.open("x", encoding="utf-8", newline="") as file:
        if suffix == ".json":
            file.write(json.dumps(plain) + "\n")
        else:
            writer = csv.writer(file, delimiter=_DELIMITERS[suffix], lineterminator="\n")
            writer.writerow(plain)
            writer.writerows(zip(*plain.values(), strict=True))


def check_destination(path: PathLike) -> Path:
    """Refuse a path that `save_table` would refuse, before the work of computing the table is done."""
    return check_file(path, SUFFIXES)


def save_table(path: PathLike, table: Any, *, name: str = "rate", beside: Mapping[str, Any] | None = None) -> None:
    """Save a `Table`, or values by position, in the format that the suffix names: .csv, .tsv, .txt, .json or .npy.

    `Table(path)` gives it back, by i or by f as it was. `beside` holds more columns for the reader, which .npy
    leaves out. An existing file is replaced only by a complete new one.
    """
    target = check_destination(path)
    table = table if isinstance(table, Table) else Table(table)
    suffix, first = target.suffix.lower(), int(table.by == symbols.i)
    is_exact = not isinstance(table.entries, np.ndarray)
    if suffix == ".npy" and is_exact and not all(x.is_Rational and as_formula(float(x)) == x for x in table.entries):
        raise ValueError(".npy holds only floats, which would round these values; save them as .csv or .json")
    with drafting(target) as draft:
        _write(draft, suffix, range(first, first + len(table)), table.by.name, {name: table.entries, **(beside or {})})
        if is_exact and not _reads_back(draft, table):
            raise ValueError("a file holds only numbers and formulas in n; give the other symbols a value")


def _reads_back(path: Path, table: Table) -> bool:
    try:
        return Table(path) == table
    except ValueError:
        return False
