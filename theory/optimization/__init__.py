"""The best way to fill a `Free` hole, and whether it is proved to be the best."""

from theory.optimization.choose import optimize
from theory.optimization.optimum import Optimum

__all__ = ["Optimum", "optimize"]
