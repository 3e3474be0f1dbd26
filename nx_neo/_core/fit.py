"""The outcome of a refinement."""

from dataclasses import dataclass
from typing import Generic, TypeVar

State_co = TypeVar("State_co", covariant=True)


@dataclass(frozen=True)
class Fit(Generic[State_co]):
    """The `state` in which a refinement ended, and the objective of each state on the way."""

    state: State_co
    history: list[float]
    converged: bool

    @property
    def objective(self) -> float:
        """The final objective."""
        return self.history[-1]


@dataclass(frozen=True)
class Stopping:
    """Stop after `max_iter` steps, or when the objective falls by less than the share `tol`."""

    max_iter: int
    tol: float
