"""Monte Carlo rejection rates of the tests on the user's own trial."""

from .result import SimulationResult
from .runner import simulate

__all__ = ["SimulationResult", "simulate"]
