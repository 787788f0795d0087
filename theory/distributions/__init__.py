"""The whole law of a runtime, with tails that keep their relative accuracy."""

from theory.distributions.chain_law import ChainLaw
from theory.distributions.law import Kind, Law
from theory.distributions.quantiles import quantiles

__all__ = ["ChainLaw", "Kind", "Law", "quantiles"]
