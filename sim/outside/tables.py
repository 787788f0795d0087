"""From the cells of a text file to runtimes. What may be something else is refused."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from sim.outside.headings import FAILURE, FITNESS, FREQUENCY, RUN, SCALED, SUCCESS, is_time, name_of, unit_of
from sim.outside.layout import UNFINISHED, sheet_of
from sim.outside.request import Request
from sim.results import Runs
from theory.descriptions.table_cells import Sheet
from theory.files import read_text

_YES = ("1", "1.0", "1,0", "true", "yes", "y", "t", "wahr", "vrai")
_NO = ("0", "0.0", "0,0", "false", "no", "n", "f", "falsch", "faux")
_SUMMARY = re.compile(r"(grand |sub)?(total|sum|mean|average|avg|median|std|min|max)s?:?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_SPACED = re.compile(r"\d+([\s'’]\d{3})+")
_FEWEST_STEPS, _FAR_FROM_ZERO = 10, 5


def _time_column(header: list[str], request: Request) -> int:
    listed = ", ".join(map(repr, header)) if any(header) else f"1 to {len(header)}, without a header"
    if (column := request.column) is not None:
        found = [k for k, name in enumerate(header) if name.casefold() == str(column).casefold()]
        found = found or [k for k in range(len(header)) if str(k + 1) == str(column)]
        if len(found) != 1:
            raise ValueError(f"it has no single column {column!r}; the columns are {listed}")
        return found[0]
    found = [k for k, name in enumerate(header) if is_time(name)] if len(header) > 1 else [0]
    if any(unit_of(header[k]) for k in found):
        # Beside a count, a plain "time" is on the clock.
        found = [
            k for k in found if unit_of(header[k]) or not (SCALED.search(header[k]) or name_of(header[k]) == "time")
        ]
    if sorted(str(unit_of(header[k])) for k in found) == ["evaluations", "iterations"]:
        found = [k for k in found if unit_of(header[k]) == (request.unit or "iterations")]
    if len(found) != 1:
        raise ValueError(f"the columns are {listed}; say which holds the runtimes, with column= or --column")
    if len(header) == 1 and (RUN.fullmatch(name := name_of(header[0])) or FITNESS.fullmatch(name)):
        raise ValueError(f"its only column is {listed}, which is no runtime; if it is, say so with column= or --column")
    if SCALED.search(header[found[0]]) and (len(header) > 1 or is_time(header[0])):
        raise ValueError(f"the column {header[found[0]]!r} is not a plain count of iterations or evaluations")
    return found[0]


def _is_whole(sheet: Sheet, column: int) -> bool:
    """Such a column needs no search for words and separators."""
    return all(map(str.isdecimal, sheet.columns[column]))


def _flags(sheet: Sheet, column: int, heading: str) -> Any:
    yes, no = _YES, _NO
    if name_of(heading) == "status":
        yes, no = ("ok", "success", "solved", "finished", "found"), ("timeout", "failed", "failure", "cut off")  # type: ignore[assignment]
    cells = sheet.columns[column]
    meanings = {cell: cell.lower() in yes for cell in dict.fromkeys(cells)}
    for cell in (cell for cell in meanings if cell.lower() not in (*yes, *no)):
        raise ValueError(
            f"{sheet.place(cells.index(cell))}: {heading} is {cell!r}, which is neither {yes[3]} nor {no[3]}"
        )
    return np.array([meanings[cell] for cell in cells])


def _floats(sheet: Sheet, column: int) -> Any:
    """NaN for a formula in n."""
    values = sheet.numbers(column)
    try:
        return np.array(values, float)
    except TypeError:
        return np.array([x if isinstance(x, float) or x.is_number else np.nan for x in values], float)


def _finished(header: list[str], sheet: Sheet, goal: float | None) -> Any:
    flags = [
        _flags(sheet, k, heading) != bool(FAILURE.fullmatch(name))
        for k, heading in enumerate(header)
        if SUCCESS.fullmatch(name := name_of(heading)) or FAILURE.fullmatch(name)
    ]
    if flags:
        return np.all(flags, axis=0)
    for k, heading in enumerate(header):
        if not FITNESS.fullmatch(name_of(heading)):
            continue
        values = _floats(sheet, k)
        if (values != values[0]).any():
            if goal is None or not values.max() >= goal:
                raise ValueError(
                    f"{heading} differs among the runs, so some did not finish; "
                    "give the problem or a target that the others reach, or add a column named finished"
                )
            return values >= goal
        # A constant 0 or 1 may be a distance or a share of the optimum.
        if goal is not None and 1 < values[0] < goal:
            raise ValueError(f"{heading} is {values[0]:g} in every run, below the target {goal:g}; give that target")
    return np.ones(len(sheet.places), bool)


def _times(sheet: Sheet, column: int, budget: int | None) -> Any:
    """A run without a time was cut off at the budget."""
    times, timed = np.full(len(sheet.places), float(budget or 0)), np.ones(len(sheet.places), bool)
    if not _is_whole(sheet, column):
        if cut := sheet.rows_with(UNFINISHED, column):
            if budget is None:
                raise ValueError(f"{sheet.cell(cut[0], column)} is no time; if that run was cut off, give the budget")
            timed[cut] = False
            sheet = sheet.take(np.flatnonzero(timed).tolist())
        pointed = [cell for cell in sheet.columns[column] if "." in cell]
        if pointed and all(map(_GROUPED.fullmatch, pointed)):
            where = sheet.cell(sheet.columns[column].index(pointed[0]), column)
            raise ValueError(f"{where} may have a thousands separator; write whole numbers plainly")
        if spaced := sheet.rows_with(_SPACED, column):
            raise ValueError(f"{sheet.cell(spaced[0], column)} has a thousands separator; remove it")
    times[timed] = values = _floats(sheet, column)
    if len(odd := np.flatnonzero(~((values >= 0) & (values < 1e308) & (values == np.floor(values))))):
        raise ValueError(f"{sheet.cell(int(odd[0]), column)} is not a whole number of iterations or evaluations")
    return times


def _check_no_summary(sheet: Sheet) -> None:
    for column, cells in enumerate(sheet.columns[:2]):
        if not _is_whole(sheet, column) and (summaries := sheet.rows_with(_SUMMARY, column)):
            raise ValueError(f"{sheet.place(summaries[0])} holds a {cells[summaries[0]]!r} and not a run; remove it")


def _check_one_row_a_run(header: list[str], sheet: Sheet) -> None:
    keys = [k for k, heading in enumerate(header) if RUN.fullmatch(name_of(heading))]
    if not keys and (tally := next((name for name in header if FREQUENCY.fullmatch(name_of(name))), None)):
        raise ValueError(f"the column {tally!r} suggests a histogram; give one row for each run, without that column")
    if not any(re.match("run|trial|rep", name_of(header[k])) for k in keys):
        return
    seen: dict[str, int] = {}
    for row, key in enumerate(map("\n".join, zip(*(sheet.columns[k] for k in keys), strict=True))):
        if not key.strip():
            raise ValueError(f"{sheet.place(row)} has no {header[keys[0]]}; remove it if it is not a run")
        if seen.setdefault(key, row) != row:
            raise ValueError(
                f"{sheet.place(seen[key])} and {sheet.place(row)} are of the same {header[keys[0]]}; "
                "keep one row for each run, or pick one experiment with where= or --where"
            )


def _check_are_runtimes(times: Any, is_first_line: bool) -> None:
    if len(times) >= _FEWEST_STEPS and times[0] <= 1 and (np.diff(times) == 1).all():
        raise ValueError("the times count up one by one, as in the log of a single run; give one row for each run")
    if is_first_line and len(times) > 1 and times[0] == 0 and times[1:].min() >= _FAR_FROM_ZERO:
        raise ValueError(
            "the 0 in its first line may be the header that pandas writes; remove it, or put a header above it"
        )


def read_table(path: Path, request: Request) -> Runs:
    sheet = sheet_of(read_text(path).replace("\xa0", " "), request.column)
    header = sheet.header or [""] * len(sheet.columns)
    column = _time_column(header, request)
    beside = [heading * (k != column) for k, heading in enumerate(header)]
    labels = {name_of(heading): cells for heading, cells in zip(beside, sheet.columns, strict=True) if heading}
    try:
        if len(chosen := request.pick(labels, len(sheet.places))) < len(sheet.places):
            sheet = sheet.take(chosen)
    finally:
        # A row of totals is the better explanation of labels that differ.
        _check_no_summary(sheet)
    _check_one_row_a_run(beside, sheet)
    times, finished = _times(sheet, column, request.budget), _finished(beside, sheet, request.goal)
    _check_are_runtimes(times, is_first_line=header == [""] and sheet.place(0) == "line 1")
    return Runs(times, finished, unit=unit_of(header[column]) or request.unit or "iterations")
