"""Reading, writing and sweeping at ten times the usual size. Imports are included."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, in_fresh_process

ROWS = 10**6


def measure() -> Iterator[Row]:
    source = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        rates, runs, store = (str(Path(folder, name)) for name in ("rates.csv", "runs.csv", "sweep.db"))
        for path, header, values in [
            (rates, "i,rate", source.random(ROWS)),
            (runs, "run,time", source.poisson(900, ROWS)),
        ]:
            Path(path).write_text(header + "".join(f"\n{k},{x}" for k, x in enumerate(values.tolist(), 1)))
        grid = f"'EA(c/n)', 'LeadingOnes(n)', dict(c=range(1, 11), n=range(20, 1020)), store={store!r}"
        for work, statement, seconds in [
            ("read 10^6 rates from CSV", f"Table({rates!r})", 5),
            ("read 10^6 runs from CSV", f"import sim; sim.read_runs({runs!r})", 5),
            (
                "simulate 10^6 runs, and write them as CSV",
                "import sim; sim.export.to_csv(sim.run('EA()', 'OneMax(9)', runs=10**6))",
                5,
            ),
            ("a stored sweep of 10^4 exact points", f"import sim; sim.sweep({grid})", 15),
        ]:
            yield Row(work, in_fresh_process(statement)[0], seconds)
