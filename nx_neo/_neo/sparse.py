"""The geometry of a sparse kernel, and so of a graph.

Everything is written in B = WKW, which for a graph is the adjacency matrix. With links(S, T) the
sum of B over S × T and vol(C) the weight of C, a pair costs

    w_i·K_ii − 2·links(i, C)/vol(C) + w_i·links(C, C)/vol(C)²
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Block, Workers, sparse_blocks
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._neo._sparse import fill_links, post_prices
from nx_neo._neo.assignment import Prices


@dataclass(frozen=True, eq=False)
class SparseKernel:
    """A symmetric CSR matrix B = WKW with positive point weights.

    `diagonal` holds w_i·K_ii; zeros leave that term out, as a graph's cut requires. Prices are
    those of K + shift·W⁻¹, which changes the steps and not the objective. `offset` is added to the
    objective once for each cluster.
    """

    indptr: Offsets
    indices: Indices
    values: Floats
    weights: Floats
    diagonal: Floats
    workers: Workers
    shift: float = 0.0
    offset: float = 0.0

    @cached_property
    def blocks(self) -> list[Block]:
        """The runs of rows that threads share."""
        return sparse_blocks(self.indptr)

    def links(
        self, memberships: Memberships, pairs: Memberships, known: Floats | None = None
    ) -> Floats:
        """Return links(i, C) for each of `pairs`, where `memberships` says what C holds.

        `known`, if given, is completed in place: only its NaNs need computing.
        """
        links = np.full(pairs.total, np.nan) if known is None else known
        self.workers.map(partial(fill_links, self, memberships, pairs, links), self.blocks)
        return links

    def fit(self, memberships: Memberships, links: Floats | None = None) -> "SparseClustering":
        """Sum up the clusters, none of which may be empty, from their `links` if known."""
        if links is None:
            links = self.links(memberships, memberships)
        points, clusters, k = memberships.points, memberships.clusters, memberships.k
        volumes = sum_by(clusters, self.weights[points], k)
        inner = sum_by(clusters, links, k)
        objective = (self.diagonal * memberships.counts).sum()
        objective += (self.offset - inner / volumes).sum()
        return SparseClustering(self, memberships, links, volumes, inner, float(objective))


@dataclass(frozen=True, eq=False)
class SparseClustering:
    """Memberships with links(i, C) of each pair, and vol(C) and links(C, C) of each cluster."""

    kernel: SparseKernel
    memberships: Memberships
    links: Floats
    volumes: Floats
    inner: Floats
    objective: float

    @property
    def spreads(self) -> Floats:
        """What each cluster costs a point for each unit of its weight, links aside."""
        return (self.inner / self.volumes + self.kernel.shift) / self.volumes

    def prices(self) -> Prices:
        """Price all pairs, at a cost that k does not affect."""
        spreads = self.spreads
        by_spread = np.argsort(spreads, kind="stable").astype(np.int32)
        return Prices(self.kernel.blocks, partial(post_prices, self, spreads, by_spread))
