"""Runtimes in a text file: one number a line, or columns."""

import csv
import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from sim.outside.request import Request, name_of
from sim.results import Runs
from theory.descriptions.table_cells import Row, numbers, split

_COUNT = r"(?:(?:n|num|nb|no|number|total|function|fitness|of)_?)*(?:{})(?:_(?:count|used|needed|to_\w+|until_\w+))?"
_TIME_NAMES = {
    "iterations": re.compile(_COUNT.format("iterations?|iters?|generations?|gens?|steps|nit")),
    "evaluations": re.compile(_COUNT.format("evaluations?|f?evals?|fes|fev|calls|queries")),
    None: re.compile(r"(?:run|running|hitting|first_hitting|optimi[sz]ation)_?times?|times?|t"),
}
_SCALED = re.compile(
    r"(?<![a-z])(m?s|sec|secs|seconds?|min|minutes?|hours?|cpu|wall|thousands?|millions?|log\d*|mean|avg|average|median)"
    r"(?![a-z])|[(\[](k|x ?10.*|10+|/.*)[)\]]|/ ?n|%",
    re.IGNORECASE,
)
_SUCCESS = re.compile(
    r"(is_|has_)?(finished|success(ful)?|succeeded|solved|converged|completed?|done|status"
    r"|((opt|optimum|target|goal|solution)_)?(found|reached|hit)(_(opt|optimum|target|goal|solution))?)"
)
_FAILURE = re.compile(r"(is_)?(censored|cut_?off|timed?_?out|failed|truncated)")
_FITNESS = re.compile(
    r"((best|final|max)_)?(fitness|f|y)|(best|final)_(fit|value|score)|best(_so_far)?|(f|fitness)_?(best|final)|raw_y"
)
_FREQUENCY = re.compile(r"counts?|freq|frequency|occurrences")
_RUN = re.compile(r"(run|trial|rep|repetition|seed|instance)(_?(id|no|number))?")
_YES = ("1", "1.0", "1,0", "true", "yes", "y", "t", "wahr", "vrai")
_NO = ("0", "0.0", "0,0", "false", "no", "n", "f", "falsch", "faux")
_SUMMARY = re.compile(r"(grand |sub)?(total|sum|mean|average|avg|median|std|min|max)s?:?", re.IGNORECASE)
_UNFINISHED = re.compile(r"[<>≥].*|timed? ?out|dnf|fail(ed|ure)?|\+?inf(inity)?|∞|nan|n/?a|none|-1?|", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_SPOILT_TIME = re.compile(r"[^\d=#]{1,7}\d+|\d+ \w+")
_BLOCK_HEADING = re.compile(r"^ *\d+ *\n\s*(#.*)\n\s*\d+ *$", re.MULTILINE)
_MOST_TITLE_LINES = 50
_FEWEST_STEPS, _FAR_FROM_ZERO = 10, 5


def _is_time(heading: str) -> bool:
    return any(pattern.fullmatch(name_of(heading)) for pattern in _TIME_NAMES.values())


def _unit(heading: str) -> str | None:
    """From the name, or from a remark as in "runtime (evaluations)"."""
    for part in re.split(r"[(\[)\]]|(?:^|[ _])in[ _]|(?<=time)[ _]", heading):
        for unit, pattern in _TIME_NAMES.items():
            if unit and pattern.fullmatch(name_of(part)):
                return unit
    return None


def _below_header(text: str, column: str | int | None) -> tuple[list[str], list[Row]] | None:
    """The rows under a header that names the times. Unlike those that `split` finds, they may start with text."""
    lines = text.split("\n")
    filled = [k for k, line in enumerate(lines) if line.strip(' \t;,"|')][:_MOST_TITLE_LINES]

    def as_header(line: str) -> tuple[str, list[str]] | None:
        for delimiter in "\t;,|":
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
            is_named = any(_is_time(cell) or _unit(cell) or name_of(cell) == name_of(str(column)) for cell in cells)
            if len(cells) > 1 and is_named and not any(re.fullmatch(r"[\d.,]+", cell) for cell in cells):
                return delimiter, cells
        return None

    headers = {k: found for k in filled if (found := as_header(lines[k]))}
    # A title may look like a header, but then the real one follows before any number.
    first_data = next((k for k in filled if k not in headers and re.search(r'(^|[\t;,|])[ "]*\d', lines[k])), None)
    at = max((k for k in headers if first_data is None or k < first_data), default=min(headers, default=None))
    if at is None:
        return None
    delimiter, header = headers[at]
    reader = csv.reader(io.StringIO("\n".join(lines[at + 1 :])), delimiter=delimiter, skipinitialspace=True)
    rows = [Row(f"line {at + 1 + reader.line_num}", [cell.strip() for cell in cells]) for cells in reader]
    rows = [row for row in rows if any(row.cells) and row.cells != header and not re.match(r"#(\s|$)", row.cells[0])]
    if all(len(row.cells) == 1 for row in rows):
        return None
    width = max(k for k, heading in enumerate(header) if heading) + 1
    for place, cells in rows:
        if len(cells) < width or any(cells[width:]):
            raise ValueError(
                f"{place} has {len(cells)} cells, but the header has {width}; "
                "is a value missing, a quotation mark open, or a separator inside a number?"
            )
    return header[:width], rows


def _header_and_rows(text: str, column: str | int | None) -> tuple[list[str], list[Row]]:
    if found := _below_header(text, column):
        return found
    # `split` would take the runs that were cut off before the first time as a title.
    lines = [Row(f"line {k}", [line.strip()]) for k, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines and all(re.fullmatch(r"\d+(\.0)?|inf", row.cells[0], re.IGNORECASE) for row in lines):
        return [""], lines
    header, rows = split(text)
    for line in text.splitlines()[: int(rows[0].place.removeprefix("line ")) - 1]:
        if (cell := line.strip(' \t;,"')) and _UNFINISHED.fullmatch(cell):
            raise ValueError(f"{cell!r} stands above the first time; write the budget for a run that was cut off")
        if _SPOILT_TIME.fullmatch(cell):
            raise ValueError(f"{cell!r} is not a number; if it is a title, start it with '# '")
    if len(rows) == 1 and len(rows[0].cells) > 2 and len(header or ()) < 2:
        return [""], [Row(f"value {k}", [cell]) for k, cell in enumerate(rows[0].cells, 1)]
    return header or [""] * len(rows[0].cells), rows


def _time_column(header: list[str], request: Request) -> int:
    listed = ", ".join(map(repr, header)) if any(header) else f"1 to {len(header)}, without a header"
    if (column := request.column) is not None:
        found = [k for k, name in enumerate(header) if name.casefold() == str(column).casefold()]
        found = found or [k for k in range(len(header)) if str(k + 1) == str(column)]
        if len(found) != 1:
            raise ValueError(f"it has no single column {column!r}; the columns are {listed}")
        return found[0]
    found = [k for k, name in enumerate(header) if _is_time(name) or _unit(name)] if len(header) > 1 else [0]
    if any(_unit(header[k]) for k in found):
        # Beside a count, a plain "time" is on the clock.
        found = [
            k for k in found if _unit(header[k]) or not (_SCALED.search(header[k]) or name_of(header[k]) == "time")
        ]
    if sorted(str(_unit(header[k])) for k in found) == ["evaluations", "iterations"]:
        found = [k for k in found if _unit(header[k]) == (request.unit or "iterations")]
    if len(found) != 1:
        raise ValueError(f"the columns are {listed}; say which holds the runtimes, with column= or --column")
    if len(header) == 1 and (_RUN.fullmatch(name := name_of(header[0])) or _FITNESS.fullmatch(name)):
        raise ValueError(f"its only column is {listed}, which is no runtime; if it is, say so with column= or --column")
    if _SCALED.search(header[found[0]]) and (len(header) > 1 or _is_time(header[0]) or _unit(header[0])):
        raise ValueError(f"the column {header[found[0]]!r} is not a plain count of iterations or evaluations")
    return found[0]


def _flags(rows: list[Row], column: int, heading: str) -> list[bool]:
    yes, no = _YES, _NO
    if name_of(heading) == "status":
        yes, no = ("ok", "success", "solved", "finished", "found"), ("timeout", "failed", "failure", "cut off")  # type: ignore[assignment]
    for place, cells in rows:
        if cells[column].lower() not in (*yes, *no):
            raise ValueError(f"{place}: {heading} is {cells[column]!r}, which is neither {yes[3]} nor {no[3]}")
    return [cells[column].lower() in yes for _, cells in rows]


def _finished(header: list[str], rows: list[Row], goal: float | None) -> list[bool]:
    flags = [
        [flag != bool(_FAILURE.fullmatch(name)) for flag in _flags(rows, k, heading)]
        for k, heading in enumerate(header)
        if _SUCCESS.fullmatch(name := name_of(heading)) or _FAILURE.fullmatch(name)
    ]
    if flags:
        return list(map(all, zip(*flags, strict=True)))
    for k, heading in enumerate(header):
        if not _FITNESS.fullmatch(name_of(heading)):
            continue
        # A constant 0 or 1 may be a distance or a share of the optimum.
        if len(set(values := numbers(rows, k))) == 1 and goal is not None and 1 < values[0] < goal:
            raise ValueError(
                f"{heading} is {float(values[0]):g} in every run, below the target {float(goal):g}; give that target"
            )
        if len(set(values)) > 1:
            if goal is None or max(values) < goal:
                raise ValueError(
                    f"{heading} differs among the runs, so some did not finish; "
                    "give the problem or a target that the others reach, or add a column named finished"
                )
            return [bool(value >= goal) for value in values]
    return [True] * len(rows)


def _times(rows: list[Row], column: int, budget: int | None) -> list[float]:
    """A run without a time was cut off at the budget."""
    timed = [row for row in rows if not _UNFINISHED.fullmatch(row.cells[column])]
    if len(timed) < len(rows) and budget is None:
        place, cells = next(row for row in rows if _UNFINISHED.fullmatch(row.cells[column]))
        raise ValueError(f"{place}: {cells[column]!r} is no time; if that run was cut off, give the budget")
    pointed = [row for row in timed if "." in row.cells[column]]
    if pointed and all(_GROUPED.fullmatch(row.cells[column]) for row in pointed):
        cell = pointed[0].cells[column]
        raise ValueError(f"{pointed[0].place}: {cell!r} may have a thousands separator; write whole numbers plainly")
    if spaced := next((row for row in timed if re.fullmatch(r"\d+([\s'’]\d{3})+", row.cells[column])), None):
        raise ValueError(f"{spaced.place}: {spaced.cells[column]!r} has a thousands separator; remove it")
    found = {}
    for row, value in zip(timed, numbers(timed, column), strict=True):
        if not (isinstance(value, float) or value.is_Integer) or not 0 <= value < 1e308 or value % 1:
            raise ValueError(f"{row.place}: {row.cells[column]!r} is not a whole number of iterations or evaluations")
        found[id(row)] = float(value)
    return [found.get(id(row), budget or 0) for row in rows]


def _check_one_row_a_run(header: list[str], rows: list[Row]) -> None:
    for place, cells in rows:
        if summary := next((cell for cell in cells[:2] if _SUMMARY.fullmatch(cell)), None):
            raise ValueError(f"{place} holds a {summary!r} and not a run; remove it")
    keys = [k for k, heading in enumerate(header) if _RUN.fullmatch(name_of(heading))]
    if not keys and (tally := next((name for name in header if _FREQUENCY.fullmatch(name_of(name))), None)):
        raise ValueError(f"the column {tally!r} suggests a histogram; give one row for each run, without that column")
    if not any(re.match("run|trial|rep", name_of(header[k])) for k in keys):
        return
    seen: dict[tuple[str, ...], str] = {}
    for place, cells in rows:
        if not any(key := tuple(cells[k] for k in keys)):
            raise ValueError(f"{place} has no {header[keys[0]]}; remove it if it is not a run")
        if seen.setdefault(key, place) != place:
            raise ValueError(
                f"{seen[key]} and {place} are of the same {header[keys[0]]}; keep one row for each run, "
                "or pick one experiment with where= or --where"
            )


def _check_are_runtimes(times: Any, is_first_line: bool) -> None:
    if len(times) >= _FEWEST_STEPS and times[0] <= 1 and (np.diff(times) == 1).all():
        raise ValueError("the times count up one by one, as in the log of a single run; give one row for each run")
    if is_first_line and len(times) > 1 and times[0] == 0 and times[1:].min() >= _FAR_FROM_ZERO:
        raise ValueError(
            "the 0 in its first line may be the header that pandas writes; remove it, or put a header above it"
        )


def read_table(path: Path, request: Request) -> Runs:
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace("\xa0", " ")
    if "\0" in text:
        raise ValueError("it is not text in UTF-8; save it as CSV (UTF-8)")
    if request.column is None and not request.where and re.fullmatch(r"(?:[0-9]{1,15}(?:\n++|\Z))++", text):
        times = np.array(text.split(), float)
        _check_are_runtimes(times, is_first_line=True)
        return Runs(times, np.ones(len(times), bool), unit=request.unit or "iterations")
    if heading := _BLOCK_HEADING.search(text):
        raise ValueError(
            f"{heading[1].strip()!r} stands between times, and may head another experiment; split the file"
        )
    header, rows = _header_and_rows(text, request.column)
    column = _time_column(header, request)
    others = {name_of(heading): k for k, heading in enumerate(header) if k != column and heading}
    labels = {name: [row.cells[k] for row in rows] for name, k in others.items()}
    rows = [rows[k] for k in request.pick(labels, len(rows))]
    beside = [heading * (k != column) for k, heading in enumerate(header)]
    _check_one_row_a_run(beside, rows)
    times, finished = np.array(_times(rows, column, request.budget), float), _finished(beside, rows, request.goal)
    _check_are_runtimes(times, is_first_line=header == [""] and rows[0].place == "line 1")
    return Runs(times, np.array(finished), unit=_unit(header[column]) or request.unit or "iterations")
