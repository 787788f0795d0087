"""No case names a scheduler, and each store lies in the case's own folder."""

import contextlib
import functools
import sqlite3

from hypothesis import strategies as st

import sim
from sim.sweeps import workers
from tests.fuzz.support import PIECES, answer_or_none, folder_with, fuzz, mutated, words

VALID = """algorithms = ["RLS()", "EA(c/n)"]
problems = {mine = "Jump(n, k)"}
runs = 3
budget = "n**2"
[parameters]
n = [4, 6]
c = [1.5]
k = "n/2"
"""
KEYS = words("""
    algorithms problems parameters runs simulate exact seed budget engine threads start target
    unit n c k
""")
ATOMS = words("""
    0 1 3 -1 1.5 1e400 1e-9999999 inf nan true 2027-01-02 10:00:00 0xff 99999999999999999999
    "" "n" "k*k" "c" "rest" "step" "zeros" "01" "evaluations" "EA()" "OneMax(n)" "9**9**9"
    "range(2,5)" "range(10**30)" "range(n)" "Table('absent.csv')" "EA(offspring=c)"
    "OneMax(Geometric(1/n))" "1e3999" "[1,2]" "sqrt(2)"
""")
VALUES = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.lists(inner, max_size=3).map(", ".join).map("[{}]".format)
        | st.builds("{{{} = {}}}".format, st.sampled_from([*KEYS, "a"]), inner)
    ),
    max_leaves=4,
)


@st.composite
def with_a_value_replaced(draw):
    key = draw(st.sampled_from(KEYS))
    lines = [line for line in VALID.splitlines() if not line.startswith(f"{key} =")]
    lines.insert(len(lines) if len(key) == 1 else 0, f"{key} = {draw(VALUES)}")
    return "\n".join(lines)


def pretend(job, threads):
    """The solvers and the simulator have tests of their own."""
    return {"status": "ok", "mean": 1.0, "method": "none"}


def sweep(file, store):
    real, workers.perform = workers.perform, pretend
    try:
        return sim.sweep(file, store=store)
    finally:
        workers.perform = real


@fuzz(with_a_value_replaced() | mutated(st.just(VALID), PIECES), cases=100)
def test_toml(case):
    with folder_with({"grid.toml": case}) as folder:
        if (table := answer_or_none(sweep, folder / "grid.toml", folder / "store")) is not None:
            assert not table["note"].str.match(r"\w*(Error|Exception): ").any(), table["note"].dropna().tolist()
            assert 0 < len(sim.read_sweep(folder / "store")) <= len(table)


@functools.cache
def stored():
    with folder_with({}) as folder:
        sim.sweep("EA(c/n)", "LeadingOnes(n)", {"n": [3], "c": [1, 9]}, runs=4, budget=99, seed=1, store=folder / "a")
        return (folder / "a").read_bytes()


COLUMNS = [
    *(
        ("answers", name)
        for name in [
            "key",
            "source",
            "unit",
            "seed",
            "budget",
            "runs",
            "engine",
            "status",
            "note",
            "method",
            "mean",
            "std",
        ]
    ),
    *(("batches", name) for name in ("key", "first", "count", "times", "finished")),
    *(("labels", name) for name in ("key", "labels")),
    ("settings", "value"),
]
CELLS = st.sampled_from(
    [
        None,
        0,
        -1,
        1,
        2**62,
        1.5,
        float("inf"),
        "",
        "x",
        "simulation",
        "[]",
        '{"n": []}',
        "{}",
        b"",
        b"\xff" * 32,
        b"1234",
    ]
)


def check_store(path):
    answer_or_none(sim.read_sweep, path, also=[OSError])
    options = {"runs": 4, "budget": 99, "seed": 1, "store": path, "also": [OSError]}
    answer_or_none(sim.sweep, "EA(c/n)", "LeadingOnes(n)", {"n": [3], "c": [1]}, **options)


@fuzz(st.tuples(st.sampled_from(COLUMNS), CELLS, st.integers(1, 4)), cases=100)
def test_a_store_with_an_edited_cell(case):
    (table, column), value, row = case
    with folder_with({"a": stored()}) as folder:
        with contextlib.closing(sqlite3.connect(folder / "a")) as connection, connection:
            connection.execute(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE rowid = ?", [value, row])
        check_store(folder / "a")


@fuzz(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=3), cases=100)
def test_a_store_with_damaged_bytes(case):
    content = bytearray(stored())
    used = [k for k, byte in enumerate(content) if byte]
    for at, byte in case:
        content[used[at % len(used)]] = byte
    with folder_with({"a": bytes(content)}) as folder:
        check_store(folder / "a")
