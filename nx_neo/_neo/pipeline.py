"""The course of every call: start, estimate, iterate, relax, iterate, keep the better."""

from typing import Protocol

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.memberships import Memberships
from nx_neo._core.progress import Progress
from nx_neo._input.arguments import Request
from nx_neo._neo.iteration import State
from nx_neo._neo.solution import Solution


class Method(Protocol[State]):
    """What graphs and vectors each do in their own way, on the points that are not idle."""

    def start(self, least: int, most: int) -> int:
        """Find a start with between `least` and `most` clusters, and return that number."""

    def estimate(self) -> tuple[int, int]:
        """Count the memberships beyond each point's first, and the outliers."""

    def iterate(self, budget: Budget) -> Fit[State]:
        """Refine the start."""

    def relax(self, run: Fit[State], budget: Budget) -> Memberships:
        """Solve the low-rank relaxation from `run`, and round it."""

    def refine(self, start: Memberships, budget: Budget) -> Fit[State]:
        """Refine a rounded relaxation."""

    def prefers(self, challenger: Fit[State], holder: Fit[State]) -> bool:
        """Tell whether `challenger` should replace `holder`; never if its objective is higher."""


def solve(
    method: Method[State], request: Request, idle: int, *, lrsdp: bool, progress: bool
) -> Solution[State]:
    """Cluster the points, of which `idle` carry no weight and are not shown to `method`."""
    k, most = request.k_range()
    if idle == request.n:
        return Solution(None, k, *request.complete(k, 0, idle))

    with Progress(progress, phases=5 if lrsdp else 3) as bar:
        with bar.phase("start"):
            k = max(method.start(min(k, request.n - idle), min(most, request.n - idle)), k)
        with bar.phase("estimate"):
            overlaps, outliers = method.estimate() if request.needs_estimate else (0, 0)
            alpha, beta = request.complete(k, overlaps, outliers + idle)
        budget = Budget.of(request.n, k, alpha, beta).without(idle)
        with bar.phase("iterate"):
            best = method.iterate(budget)
        if lrsdp:
            with bar.phase("relax"):
                rounded = method.relax(best, budget)
            with bar.phase("refine"):
                challenger = method.refine(rounded, budget)
            if method.prefers(challenger, best):
                best = challenger
    return Solution(best, k, alpha, beta)
