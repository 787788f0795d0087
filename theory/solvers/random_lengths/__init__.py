"""The runtime when the length is drawn first: a mixture of the runtimes at fixed lengths."""

from theory.solvers.random_lengths.solver import RandomLengthSolver

__all__ = ["RandomLengthSolver"]
