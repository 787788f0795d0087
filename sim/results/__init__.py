"""What simulations return."""

from sim.results.fitness import FitnessSamples
from sim.results.runs import Runs
from sim.results.trace import Trace

__all__ = ["FitnessSamples", "Runs", "Trace"]
