"""Runs that other programs made: reading them, and finding the conventions that they follow."""

from sim.outside.conventions import Convention, RunsCheck, check_runs
from sim.outside.reading import read_runs

__all__ = ["Convention", "RunsCheck", "check_runs", "read_runs"]
