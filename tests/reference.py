"""Independently computed and published values. Each row names its source, and is trusted to all but its last digit."""

import json
import re
from pathlib import Path

import theory

_ROWS = json.loads(Path(__file__).with_name("reference.json").read_text())
RUNTIMES, OPTIMA, TOTALS, BIASES = (_ROWS[group] for group in ("runtimes", "optima", "totals", "biases"))


def name(row):
    return " ".join(str(row[key]) for key in ("algorithm", "problem", "sequence", "start", "target") if key in row)


def select(rows, having="", without="$^"):
    """The rows whose name matches the first pattern and not the second."""
    return [row for row in rows if re.search(having, name(row)) and not re.search(without, name(row))]


def pair(row):
    return theory.parse(row["algorithm"]), theory.parse(row["problem"])


def options(row):
    return {key: row[key] for key in ("start", "target") if key in row}
