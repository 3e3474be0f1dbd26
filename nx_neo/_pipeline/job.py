"""One call on a graph: its checked input, and what all its stages share."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from nx_neo._core.backbone import backbone
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import MIN_SIZE, Memberships
from nx_neo._core.noise import Noise, find_noise
from nx_neo._core.progress import Progress
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Mask, Offsets, Seed
from nx_neo._core.warnings import held_warnings
from nx_neo._core.zero_weight import set_aside
from nx_neo._input.arguments import Request
from nx_neo._input.communities import WarmStart
from nx_neo._input.features import read_features
from nx_neo._input.graphs import LIGHTEST, read_sorted_graph
from nx_neo._input.options import Options
from nx_neo._input.seed import generator
from nx_neo._pipeline.features import join_features


@dataclass(frozen=True, eq=False)
class Job:
    """The stages see the nodes in sorted order, and only those that are not `isolated`.

    The caller's node i is number `places[i]` in that order.
    """

    nodes: Sequence[Hashable]
    places: Offsets | None
    isolated: Mask
    graph: Graph
    request: Request
    options: Options
    warm: WarmStart | None
    fixed: Memberships
    features: Floats | None
    rng: np.random.Generator
    workers: Workers
    bar: Progress

    @classmethod
    @contextmanager
    def of(
        cls,
        G: Any,
        weight: Hashable | None,
        k: object,
        alpha: object,
        beta: object,
        options: Options,
        seed: Seed,
        features: Any,
    ) -> Iterator[Self]:
        """Check the input, and hold the threads and the progress bar for the `with` block."""
        rng = generator(seed)
        nodes, places, whole = read_sorted_graph(G, weight)
        request, warm = options.read_request(nodes, k, alpha, beta)
        fixed = options.read_fixed(nodes, request)
        blocks = [] if features is None else read_features(G, features, nodes, places)
        if options.guided is False and (options.max_size or fixed.k):
            name = "fixed" if fixed.k else "max_size"
            raise ValueError(f"{name} binds NEO-K-Means, so it cannot be given with guided=False")
        steps = max(options.n_init, 2)  # the runs, or the two phases that every single run has
        with Workers(options.threads) as workers, Progress(options.progress, steps) as bar:
            whole, rows = join_features(whole.without_unit(), blocks, request.k, rng, workers)
            # A fixed node cannot be set aside, so it weighs too little to change a cut, but not 0.
            lone = (whole.degree == 0) & (fixed.counts > 0)
            whole = replace(whole, degree=whole.degree + LIGHTEST * lone)
            isolated = whole.degree == 0
            whole = whole.without_isolated().for_cut()  # lets go of a dense graph's first copy
            yield cls(
                nodes,
                places,
                isolated,
                whole,
                request,
                options,
                warm and warm.without(isolated),
                set_aside(fixed, isolated) if isolated.any() else fixed,
                None if rows is None else rows[~isolated],
                rng,
                workers,
                bar,
            )

    @classmethod
    @contextmanager
    def of_derived(cls, A: sparse.csr_array, rng: np.random.Generator) -> Iterator[Self]:
        """Set up the default call, on one thread, for a graph that was made from the caller's.

        Its warnings would be about a graph that the caller has not seen, so they are dropped.
        """
        options = Options.checked(n_jobs=None, progress=False)
        with (
            held_warnings(),
            cls.of(A, "weight", "auto", "auto", "auto", options, rng, None) as job,
        ):
            yield job

    def for_run(self, rng: np.random.Generator, workers: Workers) -> Self:
        """Return the job of one run among several, which shares the graph and shows no bar."""
        run = replace(self, rng=rng, workers=workers, bar=Progress(False, 0))
        if self.needs_draft:
            vars(run)["backbone"] = self.backbone  # `replace` leaves out what is cached
        return run

    @property
    def guided(self) -> bool:
        """Whether the draft binds NEO-K-Means."""
        request, guided = self.request, self.options.guided
        if guided is not None:
            return guided
        return None in (request.k, request.alpha, request.beta) or self.fixed.k > 0

    @property
    def needs_draft(self) -> bool:
        """Whether there is anything to estimate or to guide."""
        wanted = self.guided or self.request.needs_estimate or self.request.k is None
        return wanted and self.graph.n > 0

    @property
    def least_size(self) -> int:
        """The fewest nodes that a community may have."""
        return self.options.min_size or min(MIN_SIZE, self.greatest_size)

    @property
    def greatest_size(self) -> int:
        """The most nodes that a community may have."""
        return self.options.max_size or 1 << 62

    @cached_property
    def noise(self) -> Noise:
        """The independent series, if the graph is a correlation matrix."""
        return find_noise(self.graph)

    @cached_property
    def backbone(self) -> Graph:
        """The graph that the model and the tree read."""
        graph = self.graph
        if self.fixed.k:  # the token weight of an isolated fixed node is only for the cut
            graph = replace(graph, degree=graph.degree * (graph.edge_counts > 0))
        # A graph of nothing but noise keeps its edges, for a caller who wants it divided anyway.
        return backbone(graph, None if self.noise.nodes.all() else self.noise)
