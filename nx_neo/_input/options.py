"""Checks of the options of the graph calls."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._input.arguments import (
    Request,
    check_stopping,
    count_threads,
    is_auto,
    real_number,
    whole_number,
)
from nx_neo._input.communities import WarmStart, indicator, is_cover, node_sets

MAX_ITER = 100
TOL = 1e-3
_AUTO = ' or "auto"'


@dataclass(frozen=True)
class Options:
    """The keyword arguments of `neo_cover`, checked. None stands for "auto"."""

    init: Any
    sigma: float | None
    stopping: Stopping
    threads: int
    progress: bool
    guided: bool | None
    resolution: float
    min_size: int | None
    max_size: int | None
    fixed: list[set[Hashable]]
    n_init: int

    @classmethod
    def checked(
        cls,
        n_jobs: object,
        progress: bool,
        init: Any = "lrsdp",
        sigma: object = "auto",
        max_iter: object = MAX_ITER,
        tol: object = TOL,
        guided: object = "auto",
        resolution: object = 1.0,
        min_size: object = "auto",
        max_size: object = None,
        fixed: Any = None,
        n_init: object = 1,
    ) -> Self:
        """Refuse what is wrong for any graph."""
        if isinstance(init, str) and init not in ("lrsdp", "multilevel"):
            raise ValueError(
                f'init must be "lrsdp", "multilevel" or a list of sets of nodes, not {init!r}'
            )
        if not (is_auto(guided) or isinstance(guided, bool | np.bool_)):
            error = ValueError if isinstance(guided, str) else TypeError
            raise error(f"guided must be True, False{_AUTO}, not {guided!r}")
        if (scale := real_number("resolution", resolution)) <= 0:
            raise ValueError(f"resolution must be above 0, not {resolution!r}")
        return cls(
            init if isinstance(init, str) or is_cover(init) else node_sets(init, "init"),
            None if is_auto(sigma) else real_number("sigma", sigma, 0, alternative=_AUTO),
            check_stopping(max_iter, tol),
            count_threads(n_jobs),
            progress,
            None if is_auto(guided) else bool(guided),
            scale,
            None if is_auto(min_size) else whole_number("min_size", min_size, 1, alternative=_AUTO),
            None if max_size is None else whole_number("max_size", max_size, 1),
            [] if fixed is None else node_sets(fixed, "fixed"),
            whole_number("n_init", n_init, 1),
        )

    @property
    def lrsdp(self) -> bool:
        """Whether the relaxation runs."""
        return isinstance(self.init, str) and self.init == "lrsdp"

    def read_request(
        self, nodes: Sequence[Hashable], k: object, alpha: object, beta: object
    ) -> tuple[Request, WarmStart | None]:
        """Return the request, and the communities of `init`."""
        n, warm = len(nodes), not isinstance(self.init, str)
        request = Request.checked(n, k, alpha, beta)
        bounds = {"min_size": self.min_size, "max_size": self.max_size}
        for name, is_set in {"resolution": self.resolution != 1, **bounds}.items():
            if is_set and (request.k or (warm and name not in bounds)):
                raise ValueError(
                    f"{name} shapes the estimate of k, so it cannot be given together with "
                    + ("k" if request.k else "the communities of init")
                )
        if (self.min_size or 1) > n:
            raise ValueError(f"min_size must be from 1 to the {n} nodes, not {self.min_size}")
        if (self.min_size or 1) > (self.max_size or n):
            raise ValueError(f"min_size={self.min_size} is above max_size={self.max_size}")
        if not warm:
            return request, None
        given = WarmStart.read(self.init, nodes, request.k)
        if None not in (request.alpha, request.beta) and not any(bounds.values()):
            request = Request.checked(n, given.cover.k, alpha, beta)
        return request, given

    def read_fixed(self, nodes: Sequence[Hashable], request: Request) -> Memberships:
        """Return the `fixed` sets, if the request has room for them."""
        if not self.fixed:
            return Memberships.from_labels(np.full(len(nodes), -1), 0)
        fixed = Memberships.from_matrix(indicator(self.fixed, nodes, "fixed"))
        if not fixed.sizes.all():
            raise ValueError(
                f"fixed[{fixed.sizes.argmin()}] is empty, but every set needs a member"
            )
        if fixed.sizes.max() > (self.max_size or fixed.n):
            raise ValueError(
                f"fixed[{fixed.sizes.argmax()}] has {fixed.sizes.max()} nodes, which no community "
                f"of max_size={self.max_size} can hold"
            )
        if fixed.k > (request.k or fixed.k):
            raise ValueError(f"fixed has {fixed.k} sets, which need more than k={request.k}")
        if request.alpha is not None:
            budget = Budget.of(fixed.n, 1, *request.complete(fixed.k, 0, fixed.n))
            others = budget.covered - int(np.count_nonzero(fixed.counts))
            needed = fixed.total + max(others, (request.k or 0) - fixed.k, 0)
            if needed > budget.total:
                raise ValueError(
                    f"fixed needs {needed} memberships in all, but alpha={request.alpha} leaves "
                    f"{budget.total}: raise alpha"
                )
        return fixed
