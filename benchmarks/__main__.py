"""Print each target beside its measured figure. The exit status is 1 if one is missed."""

import importlib
import os
import pkgutil
import sys

import benchmarks


def main() -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    modules = {module.name for module in pkgutil.iter_modules(benchmarks.__path__)}
    missed = False
    print("| work | measured | target | met |\n|---|---|---|---|")
    for topic in sys.argv[1:] or sorted(modules - {"__main__", "harness"}):
        for row in importlib.import_module(f"benchmarks.{topic}").measure():
            target = f"{'≥' if row.at_least else '≤'} {row.target:g} {row.unit}"
            verdict = "yes" if row.met else "NO"
            print(f"| {row.work} | {row.measured:.3g} {row.unit} | {target} | {verdict} |", flush=True)
            missed |= not row.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
