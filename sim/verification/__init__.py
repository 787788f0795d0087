"""Check published theorems and your own claims."""

from sim.verification.report import Report
from sim.verification.results import Verdict
from sim.verification.run import verify

__all__ = ["Report", "Verdict", "verify"]
