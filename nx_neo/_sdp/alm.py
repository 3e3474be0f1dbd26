"""The augmented Lagrangian of the papers, kept simple to serve as a reference.

The unknowns are theirs, (Y, f, g, s, r), with Y held as V = W^(−½)·Y. That and the scaling of the
constraints change no solution, and make the solver indifferent to the units of K and w.
"""

import numpy as np
from scipy.optimize import Bounds, minimize

from nx_neo._core.fit import Stopping
from nx_neo._core.typing import Floats
from nx_neo._sdp.instance import Instance

# The penalty grows whenever the violation fails to shrink enough, until rounding would take over.
_GROWTH, _ENOUGH, _MOST_PENALTY = 3.0, 0.5, 1e12
_INNER = {"maxiter": 1000, "ftol": 1e-12, "gtol": 1e-5}


class Lagrangian:
    """The objective over `scale`, plus −λᵀh + (ρ/2)‖h‖² for the five equalities h = 0."""

    def __init__(self, instance: Instance, scale: float) -> None:
        self.instance, self.scale = instance, scale
        self.roots = np.sqrt(instance.kernel.weights / instance.kernel.weights.mean())
        # V is held in multiples of a clustering's entry, so that all unknowns are near 1.
        self.unit = np.sqrt(instance.k / instance.total)
        self.multipliers = np.zeros(2 * instance.n + 3)
        self.penalty = 1.0

    def split(self, x: Floats) -> tuple[Floats, Floats, Floats, Floats, float]:
        """Return V, f, g, s and r."""
        n, k = self.instance.n, self.instance.k
        f, g, s = x[n * k : -1].reshape(3, n)
        return x[: n * k].reshape(n, k) * self.unit, f, g, s, x[-1]

    def violations(self, x: Floats) -> Floats:
        """Return h: the trace, the two sums, Ze = Wf, and f = g + s."""
        instance, roots = self.instance, self.roots
        V, f, g, s, r = self.split(x)
        sums = (
            ((V * V).sum() - instance.k) / self.unit,
            (f.sum() - instance.total) / np.sqrt(instance.n),
            (g.sum() - r - instance.covered) / np.sqrt(instance.n),
        )
        return np.concatenate([sums, V @ (roots @ V) - roots * f, f - g - s])

    def __call__(self, x: Floats) -> tuple[float, Floats]:
        """Return the value and the gradient."""
        instance, roots = self.instance, self.roots
        V, f, *_ = self.split(x)
        costs = instance.kernel.diagonal / self.scale
        product = instance.kernel.multiply(V) / self.scale
        h = self.violations(x)
        value = f @ costs - (V * product).sum() + h @ (self.penalty / 2 * h - self.multipliers)

        by_h = self.penalty * h - self.multipliers
        trace = by_h[0] / self.unit
        total, covered = by_h[1:3] / np.sqrt(instance.n)
        rows, slack = by_h[3:].reshape(2, instance.n)
        by_V = 2 * (trace * V - product) + np.outer(rows, roots @ V) + np.outer(roots, rows @ V)
        by_f = costs + total - roots * rows + slack
        gradient = [by_V.ravel() * self.unit, by_f, covered - slack, -slack, [-covered]]
        return float(value), np.concatenate(gradient)


def solve_published(instance: Instance, V: Floats, scale: float, stopping: Stopping) -> Floats:
    """Return the V reached from a clustering's. An iteration is one update of λ."""
    n, k = V.shape
    lagrangian = Lagrangian(instance, scale)
    f = instance.counts(V)
    g = np.minimum(f, 1)
    x = np.concatenate(
        [V.ravel() / lagrangian.unit, f, g, f - g, [max(g.sum() - instance.covered, 0)]]
    )
    bounds = Bounds(0, np.repeat([np.inf, k, 1, np.inf], [n * k, n, n, n + 1]))
    last = np.inf
    for _ in range(stopping.max_iter):
        x = minimize(lagrangian, x, jac=True, method="L-BFGS-B", bounds=bounds, options=_INNER).x
        V, h = lagrangian.split(x)[0], lagrangian.violations(x)
        violation = np.abs(h).max()
        if (
            max(violation, instance.infeasibility((V * V).sum(), instance.counts(V)))
            <= stopping.tol
        ):
            break
        lagrangian.multipliers -= lagrangian.penalty * h
        if violation > _ENOUGH * last:
            lagrangian.penalty = min(lagrangian.penalty * _GROWTH, _MOST_PENALTY)
        last = violation
    return V
