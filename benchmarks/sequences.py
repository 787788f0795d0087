"""Totals of sequences, and LeadingOnes under them. Each runs once in a fresh process, so nothing is cached."""

from collections.abc import Iterator

from benchmarks.harness import Row, in_fresh_process

_TOTALS = (
    "IteratedLog(1, 1/100, total=None)",
    "IteratedLog(6, 1/100, base=2.7, total=None)",
    "InfiniteLog(total=None)",
    "InfiniteLog(2.718, total=None)",
    "RateSequence(1/(i*log(i + 1)**1.01))",
    "RateSequence(1/((i + 2)*log(i + 2)*log(log(i + 2))**2))",
)
_PROFILES = ("EA(IteratedLog(1, 1))", "EA(InfiniteLog())")
_HUGE = ("EA(IteratedLog(1, 1))", "RLS(IteratedLog(3, 1/100))", "EA(InfiniteLog(2.5))", "EA(RandomRate(InfiniteLog()))")


def measure() -> Iterator[Row]:
    for sequence in _TOTALS:
        yield Row(f"30 digits of the total of {sequence}", in_fresh_process(f"{sequence}.sum(digits=30)")[0], 0.5)
    for algorithm in _PROFILES:
        seconds, _ = in_fresh_process(f"runtime({algorithm}, LeadingOnes(range(1, 10**7 + 1))).mean()")
        yield Row(f"profile of {algorithm} to n = 10^7", seconds, 1)
    for algorithm in _HUGE:
        seconds, _ = in_fresh_process(f"runtime({algorithm}, LeadingOnes(10**100)).mean()")
        yield Row(f"mean of {algorithm} on LeadingOnes(10^100)", seconds, 2)
