"""Tools for non-elitist populations under uncertainty."""

from theory.uncertainty.dynamics import PopulationDynamics, infinite_population

__all__ = ["PopulationDynamics", "infinite_population"]
