"""Pick the solver for a task outside the classic setting."""

import dataclasses
from collections.abc import Callable

from theory.descriptions import EA, LengthDistribution, Task, Tournament
from theory.errors import OutOfReach
from theory.solvers.base import Solver
from theory.solvers.uncertain.lengths import FiniteLengthsSolver
from theory.solvers.uncertain.populations import SteadyStateSolver, TournamentSolver
from theory.solvers.uncertain.single_parent import SingleParentSolver


def choose_uncertain(task: Task, choose: Callable[..., Solver], endless: bool) -> Solver:
    """With `endless`, the chain follows the parent on after the optimum is created, since it may be lost again."""
    algorithm = task.algorithm
    if task.noise is not None and task.noise.strength.is_zero:
        return choose(dataclasses.replace(task, noise=None), endless)
    if not isinstance(algorithm, EA | Tournament):
        raise OutOfReach(f"{type(algorithm).__name__} has no exact solver; try sim.run({task})")
    if isinstance(task.n, LengthDistribution):
        return FiniteLengthsSolver(task, choose)
    if not isinstance(task.n, int):
        raise OutOfReach("a symbolic n needs one parent and static fitness without noise; give n a value")
    if isinstance(algorithm, EA) and algorithm.parents == 1:
        return SingleParentSolver(task, endless)
    if endless:
        raise OutOfReach("a fixed budget is exact for one parent only; for Tournament see infinite_population")
    if isinstance(algorithm, Tournament):
        return TournamentSolver(task)
    if algorithm.offspring > 1:
        raise OutOfReach(f"several parents are exact with one offspring only; try sim.run({task})")
    return SteadyStateSolver(task)
