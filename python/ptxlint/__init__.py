"""Finds races, divergent barriers and broken atomics in GPU kernels by reading their PTX, with no GPU."""

from .api import check
from .program import Error, find_program
from .results import Condition, Finding, Gap, Kernel, Place, Position, Report, Witness

__all__ = [
    "Condition",
    "Error",
    "Finding",
    "Gap",
    "Kernel",
    "Place",
    "Position",
    "Report",
    "Witness",
    "check",
    "find_program",
]
