"""Anything with rows and columns, as plain Python values."""

from collections.abc import Mapping
from typing import Any

from sim.results import Runs

# Floats are right to 1e-11 relative.
RIGHT_DIGITS = 11


def is_table(value: Any) -> bool:
    return isinstance(value, Runs | Mapping) or hasattr(value, "columns")


def header_and_columns(table: Any) -> tuple[list[str], list[list[Any]]]:
    """Of a pandas frame, a dict of columns or `Runs`. What is unknown is None."""
    import pandas as pd

    if not is_table(table):
        raise TypeError(f"a table is a pandas frame, a dict of columns or Runs, not {type(table).__name__}")
    if isinstance(table, Runs):
        lengths = {} if table.lengths is None else {"length": table.lengths}
        times = pd.Series([int(time) if time < 2**53 else time for time in table.times.tolist()], dtype=object)
        table = {"run": range(1, len(table) + 1), **lengths, table.unit: times, "finished": table.finished}
    frame = pd.DataFrame(table)
    if any(name is not None for name in frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    header = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = (frame.iloc[:, k] for k in range(len(header)))
    return header, [column.astype(object).where(column.notna(), None).tolist() for column in columns]


def is_number(cell: Any) -> bool:
    """sympy's and mpmath's numbers count."""
    return hasattr(type(cell), "__float__") and not isinstance(cell, bool | str)
