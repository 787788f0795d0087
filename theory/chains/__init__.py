"""Absorbing Markov chains, solved without subtraction so that tiny probabilities keep their digits."""

from theory.chains.chain import Chain
from theory.chains.selection import best_of, elitist_chain

__all__ = ["Chain", "best_of", "elitist_chain"]
