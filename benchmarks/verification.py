"""The theorem catalogue: its time in both tiers, and its false alarms over twenty seeds."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.harness import Row, best_time

SEEDS = range(1, 21)


def _command(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "earuntime", "verify", *arguments], stdout=subprocess.DEVNULL, check=True)


def alarms(seed: int) -> int:
    """Only the statistical checks are run, since no other depends on the seed."""
    from sim.verification.catalogue import ENTRIES
    from sim.verification.claims.subject import Settings
    from sim.verification.run import alpha_of_one_check

    settings = Settings(seed, alpha_of_one_check())
    return sum(
        not entry.finding(place, settings).is_expected
        for entry in ENTRIES
        for place, check in enumerate(entry.all_checks)
        if check.is_statistical
    )


def measure() -> Iterator[Row]:
    # This comes first, and so warms the compiled cache.
    yield Row("verify: false alarms over the seeds 1 to 20", sum(map(alarms, SEEDS)), 1, unit="alarms")
    yield Row("verify: the default tier", best_time(lambda: _command("--seed", "1"), repeats=1), 60)
    yield Row("verify --thorough", best_time(lambda: _command("--seed", "1", "--thorough"), repeats=1), 900)
    claim = ("EA()", "OneMax(n)", "--claim", "mean <= e*n*log(n)", "--over", "n=2..2000")
    yield Row("verify: a bound on OneMax at n = 2..2000", best_time(lambda: _command(*claim), repeats=1), 15)
