"""Checks of the arguments that the entry points share."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any, Self, TypeGuard

from nx_neo._core.budget import SLACK, Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.threads import usable_cpus
from nx_neo._input.memory import BYTES_PER_MEMBERSHIP, check_fits


def is_auto(value: object) -> bool:
    """Tell whether an argument of any type is the string "auto"."""
    return isinstance(value, str) and value == "auto"


def is_integer(value: object) -> TypeGuard[int]:
    """Tell an integer of Python or NumPy. True and False do not count."""
    return isinstance(value, Integral) and not isinstance(value, bool)


def check_iterable(
    name: str, value: object, wanted: str, *, refused: Any = (), remedy: str = ""
) -> None:
    """Refuse what cannot be iterated over, text, and the types that are `refused`."""
    if isinstance(value, (str, bytes, refused)) or not isinstance(value, Iterable):
        raise TypeError(f"{name} must be {wanted}, not {brief(value)}{remedy and '. ' + remedy}")


def whole_number(name: str, value: object, least: int, *, alternative: str = "") -> int:
    """Return `value` as an int of at least `least`."""
    expected = f"{name} must be an integer of at least {least}{alternative}, not {value!r}"
    if not is_integer(value):
        raise (ValueError if isinstance(value, str) and alternative else TypeError)(expected)
    if int(value) < least:
        raise ValueError(expected)
    return int(value)


def real_number(
    name: str, value: object, least: float = -math.inf, *, alternative: str = ""
) -> float:
    """Return `value` as a finite float of at least `least`."""
    bound = f" of at least {least:g}" if math.isfinite(least) else ""
    expected = f"{name} must be a finite number{bound}{alternative}, not {value!r}"
    if isinstance(value, bool) or not isinstance(value, Real):
        raise (ValueError if isinstance(value, str) and alternative else TypeError)(expected)
    try:
        number = float(value)
    except OverflowError:
        raise ValueError(expected) from None
    if not (math.isfinite(number) and number >= least):
        raise ValueError(expected)
    return number


def check_stopping(max_iter: object, tol: object) -> Stopping:
    """Check the two limits of a refinement."""
    return Stopping(whole_number("max_iter", max_iter, 1), real_number("tol", tol, 0))


def count_threads(n_jobs: object) -> int:
    """Read `n_jobs` as scikit-learn does."""
    if n_jobs is None:
        return 1
    expected = f"n_jobs must be a number of threads, -1 for all CPUs, or None, not {n_jobs!r}"
    if not is_integer(n_jobs):
        raise TypeError(expected)
    if n_jobs == 0:
        raise ValueError(expected)
    return int(n_jobs) if int(n_jobs) > 0 else max(usable_cpus() + 1 + int(n_jobs), 1)


@dataclass(frozen=True)
class Request:
    """The caller's k, alpha and beta for n points. None stands for "auto"."""

    n: int
    k: int | None
    alpha: float | None
    beta: float | None

    @classmethod
    def checked(cls, n: int, k: object, alpha: object, beta: object) -> Self:
        """Refuse values for which no result exists, whatever the others are estimated as."""
        auto = ' or "auto"'
        request = cls(
            n,
            None if is_auto(k) else whole_number("k", k, 1, alternative=auto),
            None if is_auto(alpha) else real_number("alpha", alpha, alternative=auto),
            None if is_auto(beta) else real_number("beta", beta, 0, alternative=auto),
        )
        request._check_ranges()
        request._check_total()
        return request

    def _check_ranges(self) -> None:
        n, k, alpha, beta = self.n, self.k, self.alpha, self.beta
        if k is not None and k > n:
            raise ValueError(f"k must be at most the number of points, {n}, not {k}")
        if beta is not None and beta >= 1:
            raise ValueError(f"beta is a share of the points and must be below 1, not {beta}")
        if alpha is None:
            return
        if alpha > (k or n) - 1 + SLACK:
            raise ValueError(
                f"alpha must be at most k - 1 = {(k or n) - 1}, which puts every point in every "
                f"community, not {alpha}"
            )
        if alpha <= -1:
            raise ValueError(f"alpha must be above -1, not {alpha}")
        if beta is not None and alpha < -beta - SLACK:
            raise ValueError(
                f"alpha must be at least -beta = {0 - beta}, which means no overlap, not {alpha}"
            )

    def _check_total(self) -> None:
        if self.alpha is None:
            return
        total, k = self._memberships(), self.k or 1
        if total < k:
            raise ValueError(
                f"alpha={self.alpha} leaves {total} memberships, too few for k={k} communities: "
                "raise alpha or lower k"
            )
        check_fits(
            total * BYTES_PER_MEMBERSHIP,
            f"alpha={self.alpha} on {self.n:,} points ({total:,} memberships)",
            "lower alpha",
        )

    def _memberships(self) -> int:
        """Return the number of memberships that is sure to be there, whatever is estimated."""
        if self.alpha is None:
            return self.n
        return Budget.of(self.n, 1, self.alpha, 1 if self.beta is None else self.beta).total

    @property
    def needs_estimate(self) -> bool:
        """Whether alpha or beta has to be read off the data."""
        return self.alpha is None or (self.beta is None and self.alpha != 0)

    def k_range(self) -> tuple[int, int]:
        """Return the least and the greatest k that the request allows."""
        if self.k is not None:
            return self.k, self.k
        return math.ceil((self.alpha or 0) - SLACK) + 1, min(self._memberships(), self.n)

    def complete(self, k: int, overlaps: int, outliers: int) -> tuple[float, float]:
        """Fill in alpha and beta from estimated counts, without overriding what was given.

        `overlaps` counts the memberships beyond each point's first.
        """
        n, alpha, beta = self.n, self.alpha, self.beta
        if beta is None:
            beta = 0.0 if alpha == 0 else max(min(outliers, n - 1) / n, -(alpha or 0), 0.0)
        if alpha is None:
            covered = max(n - outliers, Budget.of(n, k, 0, beta).covered)
            total = min(max(covered + overlaps, k), covered * k)
            alpha = max((total - n) / n, 0 - beta)
        return alpha, beta
