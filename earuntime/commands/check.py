import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from earuntime import options, output
from earuntime.commands.check_data import check_data
from earuntime.commands.simulate import describe, readable
from earuntime.figures import plotter

if TYPE_CHECKING:
    from theory import Runtime
    from theory.descriptions import Task

# About ten hours of the step engine on one core.
MOST_EVALUATIONS = 1e13
DEFAULT_EVALUATIONS = 5e7


def check(
    algorithm: options.Algorithm,
    problem: options.Problem,
    runs: Annotated[
        str | None, Option(metavar="COUNT", help="By default 100 to 10000: about a second of work, if that allows.")
    ] = None,
    seed: options.Seed = None,
    budget: options.Budget = None,
    start: options.Start = "uniform",
    target: options.Target = None,
    unit: options.Unit = "iterations",
    engine: options.Engine = "step",
    threads: options.Threads = None,
    alpha: Annotated[float, Option(help="The chance that right theory is rejected.")] = 0.001,
    data: Annotated[
        Path | None,
        Option(metavar="PATH", help="Test your own runs: one number a line, CSV, or an IOHprofiler folder."),
    ] = None,
    column: Annotated[str | None, Option(metavar="NAME", help="The column of --data that holds the times.")] = None,
    where: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Take the runs of --data with this label. May be repeated.")
    ] = None,
    plot: options.Plot = None,
    json: options.Json = False,
) -> None:
    """Compute the runtime, simulate it, and test whether the two agree. The exit status is 1 if they do not.

    \b
    Examples:
      earuntime check 'EA(1/(i+1))' 'LeadingOnes(100)'
      earuntime check 'EA(HeavyTailed(1.5))' 'Jump(20, 3)' --runs 1e4 --seed 1
      earuntime check 'RLS()' 'Jump(10, 2)' --budget 1000
      earuntime check 'EA()' 'OneMax(50)' --data runs.csv
    """
    import sim
    import theory

    if not 0 < alpha < 1:
        raise ValueError(f"--alpha must lie strictly between 0 and 1, not {alpha}")
    clock: dict[str, Any] = {"start": start, "target": target, "unit": unit}
    count, limit = options.count(runs, "--runs", 1), options.count(budget, "--budget")
    save_plot = plotter(plot)
    if data is not None:
        if runs is not None:
            raise ValueError("--runs does not go with --data, which holds the runs")
        # The data may name their own unit.
        clock |= {"unit": None if unit == "iterations" else unit, "budget": limit}
        test: dict[str, Any] = {"alpha": alpha, "seed": seed or 0, "threads": threads}
        result = check_data(data, algorithm, problem, where=where or [], column=column, json=json, **clock, **test)
        save_plot(result.plot)
        raise Exit(0 if result.agrees else 1)
    if column is not None or where:
        raise ValueError("--column and --where go with --data")
    runtime = theory.runtime(algorithm, problem, **clock)
    mean = runtime.any_size().mean()
    work = _evaluations_per_run(runtime, mean, limit)
    count = count or min(max(round(DEFAULT_EVALUATIONS / work / 100) * 100, 100), 10_000)
    if engine == "step" and work * count > MOST_EVALUATIONS:
        raise theory.OutOfReach(
            f"the exact mean is {output.as_text(mean)} {unit}, so {count} runs would take days; "
            "use --engine leap, fewer --runs, a lower --budget or a smaller problem"
        )
    simulated = sim.run(
        algorithm, problem, runs=count, seed=seed, budget=limit, engine=engine, threads=threads, **clock
    )
    comparison = sim.compare(simulated, runtime, alpha=alpha)
    save_plot(comparison.plot)

    summary = describe(simulated)
    if json:
        verdict = {name: getattr(comparison, name) for name in ("agrees", "z", "p_value", "alpha")}
        output.print_json({"mean": mean, "unit": unit, "method": runtime.method, **verdict, "simulated": summary})
    else:
        shown = readable(summary, "simulated mean")
        output.print_fields(
            runtime.task,
            {
                "exact mean": mean,
                "simulated mean": shown["simulated mean"],
                "runs": shown["runs"],
                "unit": unit,
                "methods": f"{runtime.method}; {shown['method']}",
                "tested": f"the {' and the '.join(comparison.p_values)}, at false-alarm rate {alpha:g}",
                "verdict": f"{'agrees' if comparison.agrees else 'DISAGREES'} "
                f"(z = {comparison.z:.2f}, p = {comparison.p_value:.2g})",
            },
        )
    raise Exit(0 if comparison.agrees else 1)


def _evaluations_per_run(runtime: "Runtime", mean: Any, budget: int | None) -> float:
    from theory.descriptions import LengthDistribution, Profile

    task = runtime.task
    if isinstance(task.n, Profile):
        raise ValueError("check takes one length at a time, not a list")
    # At a fixed length, the simulator itself stops the runs that can never finish.
    if mean == math.inf and budget is None and not isinstance(task.n, LengthDistribution):
        return DEFAULT_EVALUATIONS / 1000
    time = float(mean if budget is None else min(mean, budget))
    return float(1 + time * task.evaluations[1] / task.clock[1] * _share_that_flips(task))


def _share_that_flips(task: "Task") -> float:
    """At most this share of the offspring costs work: the simulator passes over copies of the parent."""
    from theory import BitFlip, OneBit
    from theory.arithmetic import FLOATS
    from theory.descriptions import rate_values

    if not task.is_classic or not isinstance(task.n, int) or task.n > 10**7:
        return 1.0
    mutation = task.mutation
    if not isinstance(mutation, BitFlip | OneBit) or mutation.needs_whole_string or "f" in mutation.variables:
        return 1.0
    return min(1.0, float(rate_values(mutation.rate, FLOATS, n=task.n, i=task.positions).sum()))
