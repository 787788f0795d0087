"""What simulations return."""

from sim.results.fitness import FitnessSamples
from sim.results.runs import Runs

__all__ = ["FitnessSamples", "Runs"]
