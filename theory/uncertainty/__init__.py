"""Tools for non-elitist populations under uncertainty."""

from theory.uncertainty.bias import Bias, fitness_bias
from theory.uncertainty.bound import LevelBound, level_bound
from theory.uncertainty.dynamics import PopulationDynamics, infinite_population

__all__ = ["Bias", "LevelBound", "PopulationDynamics", "fitness_bias", "infinite_population", "level_bound"]
