import io
import json

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tests.fuzz.support import PIECES, answer_or_none, delimited, folder_with, fuzz, json_values, mutated
from theory import Table
from theory.descriptions.table_files import save_table

NAMES = ["i", "f", "rate", "rate", "Rate (%)", "k", "index", "p", "by", "", "mean", "1", "2", "²"]
VALID_JSON = ['[0.5, "1/4", 1e-3]', '{"by": "f", "rates": [0.5, 1]}', '{"2": 0.2, "1": 0.5}', '[{"i": 1, "rate": 0.5}]']


def check(name, content):
    with folder_with({name: content}) as folder:
        if (table := answer_or_none(Table, folder / name)) is not None:
            save_table(folder / "again.csv", table)
            assert Table(folder / "again.csv") == table


def saved(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@fuzz(delimited(NAMES) | mutated(delimited(NAMES), PIECES) | st.binary(max_size=30))
def test_text(case):
    check("rates.csv", case)


@fuzz(json_values(NAMES).map(json.dumps) | mutated(st.sampled_from(VALID_JSON), PIECES))
def test_json(case):
    check("rates.json", case)


TYPES = arrays.scalar_dtypes() | st.sampled_from(
    [float, np.longdouble, [("f", "i8"), ("k", "f8")], [("rate", "f4", 2)]]
)
ARRAYS = arrays.arrays(TYPES, arrays.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3)).map(saved)
HEADER_PIECES = st.sampled_from([b"9" * 12, b"-1", b"O", b"(", b"'", b"U", b"V0", b"\xff"]) | st.binary(max_size=2)


@fuzz(ARRAYS | mutated(ARRAYS, HEADER_PIECES))
def test_npy(case):
    check("rates.npy", case)
