"""The kinds of check, from the strongest to the weakest."""

from sim.verification.checks.base import Check
from sim.verification.checks.growth import Growth
from sim.verification.checks.holds import Holds
from sim.verification.checks.identity import Identity
from sim.verification.checks.simulated import Simulated

__all__ = ["Check", "Growth", "Holds", "Identity", "Simulated"]
