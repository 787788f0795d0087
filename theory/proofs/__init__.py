"""Tools for people who write proofs: drift and its bounds, asymptotic expansions, and fitted constants."""

from theory.proofs.drift_analysis import Drift, drift
from theory.proofs.expansions import expansion
from theory.proofs.fitting import Fit, fit

__all__ = ["Drift", "Fit", "drift", "expansion", "fit"]
