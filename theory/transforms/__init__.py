"""Transformations of rates: on lists, formulas and infinite sequences, and exact where the input is."""

from theory.descriptions.base import CONSTRUCTORS
from theory.transforms.equivalence import to_bitflip, to_rls
from theory.transforms.improvement import improve, larger_summable, smaller_divergent
from theory.transforms.profiles import from_profile
from theory.transforms.reshaping import fatten_tail, scale_rates, sort_rates

__all__ = [
    "fatten_tail",
    "from_profile",
    "improve",
    "larger_summable",
    "scale_rates",
    "smaller_divergent",
    "sort_rates",
    "to_bitflip",
    "to_rls",
]

# Descriptions in text may call them too, as in "EA(improve(1/(i + 1)))".
CONSTRUCTORS.update({name: globals()[name] for name in __all__})
