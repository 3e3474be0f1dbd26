"""What the model believes about a graph: each pair's probability, and the likeliest cover."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack, sum_by
from nx_neo._core.progress import Progress
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._input.arguments import Request
from nx_neo._input.options import Options
from nx_neo._model import constants
from nx_neo._model.background import by_chance, dense_core
from nx_neo._model.edges import Edges
from nx_neo._model.hubs import linked_to_all, split_at_hubs
from nx_neo._model.model import Model, Prior
from nx_neo._model.search import coarsen, enlarge, resume, search
from nx_neo._model.splits import peel
from nx_neo._model.sweeps import chain


@dataclass(frozen=True, eq=False)
class Estimate:
    """The `pairs` that sampling met, how often it did, and which of them are `chosen`.

    `explained` is the number of the node's edges that a pair's community makes, on average.
    """

    pairs: Memberships
    frequency: Floats
    explained: Floats
    chosen: Mask

    @classmethod
    def nothing(cls, n: int) -> Self:
        """Return no communities of `n` nodes."""
        pairs = Memberships.from_labels(np.full(n, -1), 0)
        return cls(pairs, np.empty(0), np.empty(0), np.empty(0, bool))

    @classmethod
    def whole(cls, n: int) -> Self:
        """Return one community of all `n` nodes."""
        pairs = Memberships.from_labels(np.zeros(n, np.int32), 1)
        return cls(pairs, np.ones(n), np.zeros(n), np.ones(n, bool))

    @property
    def k(self) -> int:
        """The number of communities."""
        return self.pairs.k

    @property
    def memberships(self) -> Memberships:
        """The chosen pairs."""
        return self.pairs.subset(self.chosen)

    @property
    def priority(self) -> Floats:
        """The order in which a budget takes pairs: by frequency, the sure ones by `explained`."""
        strength = self.explained / (1 + self.explained)
        weight = np.where(self.frequency == 1, 1, 0.25 / constants.SAMPLES)
        return np.asarray(self.frequency + weight * strength)

    def confidence(self, pairs: Memberships) -> Floats:
        """Return the probability of any `pairs`. So few samples cannot make one 0 or 1."""
        visits = constants.SAMPLES * self.pairs.spread(self.frequency, pairs)
        return (visits + 0.5) / (constants.SAMPLES + 1)

    def complete(self, request: Request) -> tuple[int, float, float]:
        """Return k, alpha and beta as given or estimated. With no community, all are in one."""
        cover = self.memberships
        k, covered = max(self.k, request.k_range()[0]), int(np.count_nonzero(cover.counts))
        outliers = request.n - (covered if self.k else cover.n)
        return k, *request.complete(k, cover.total - covered, outliers)

    def choosing(self, cover: Memberships) -> Self:
        """Choose the pairs of `cover`. Those that were not chosen before count as certain."""
        pairs = cover.union(self.pairs)
        chosen, frequency = cover.among(pairs), self.pairs.spread(self.frequency, pairs)
        frequency[chosen & ~self.memberships.among(pairs)] = 1
        return type(self)(pairs, frequency, self.pairs.spread(self.explained, pairs), chosen)

    def relabelled(self, labels: Indices) -> Self:
        """Move each chosen pair to the community of its label."""
        clusters = self.pairs.clusters.copy()
        clusters[self.chosen] = labels
        order = np.argsort(pack(self.pairs.points, clusters))
        pairs = Memberships(self.pairs.indptr, clusters[order], int(labels.max()) + 1)
        return type(self)(pairs, self.frequency[order], self.explained[order], self.chosen[order])

    def keeping(self, communities: Mask) -> Self:
        """Return the marked communities."""
        kept = communities[self.pairs.clusters]
        pairs, numbers = self.pairs.subset(kept), np.cumsum(communities, dtype=np.int32) - 1
        pairs = Memberships(pairs.indptr, numbers[pairs.clusters], int(communities.sum()))
        return type(self)(pairs, self.frequency[kept], self.explained[kept], self.chosen[kept])


def estimate(
    graph: Graph,
    request: Request,
    start: Memberships | None,
    new: Mask,
    options: Options,
    rng: np.random.Generator,
    workers: Workers,
    bar: Progress,
) -> Estimate:
    """Fit the model freely or from `start`, then bring its number of communities within range.

    So a k that equals the free estimate gives the same cover. The result has no community if the
    graph has none or k is far too low, and too few if they have too few parts. With a `start`, more
    can form at the `new` nodes.
    """
    least, most = (min(k, graph.n) for k in request.k_range())
    if start:
        with bar.extra_phase("search"):
            model = resume(graph, start, new, Prior(fewest=request.k or 0), rng, workers)
        min_size = 1 if request.k else constants.MIN_SIZE
        most = min(replace(request, k=None).k_range()[1], graph.n)
        most = most if new.any() else min(most, start.k)
    else:
        model = search(graph, Prior(options.resolution), rng, workers, bar)
        min_size = options.min_size or constants.MIN_SIZE
        if min_size > constants.MIN_SIZE:
            model = enlarge(model, min_size, rng, workers)
    found = average(model, min_size, rng, workers, bar) if model.k else Estimate.nothing(graph.n)
    if 0 < found.k < most:
        found = with_dense_core(found, model.edges, min_size)
    if found.k > most:
        with bar.extra_phase("merge"):
            model = coarsen(model, most, rng, workers)
        placed = np.count_nonzero(found.memberships.counts)
        found, least = average(model, 1, rng, workers, bar), most
        lost = 2 * np.count_nonzero(found.memberships.counts) < placed
        if lost and request.beta is None and (request.alpha or 0) >= 0:
            return Estimate.nothing(graph.n)  # most members as outliers would be no estimate
    found = with_hubs(found, graph, model.edges, most, min_size, workers)
    if 0 < found.k < least:
        with bar.extra_phase("split"):
            found = with_parts(found, model.edges, least, rng, workers)
    return found


def average(
    model: Model, min_size: int, rng: np.random.Generator, workers: Workers, bar: Progress
) -> Estimate:
    """Sample covers, and choose the pairs that about half of them have."""
    edges, samples = model.edges, constants.SAMPLES * (1 + model.edges.small)
    # One complex matrix adds up both the visits and the edges explained.
    total, placed = sp.csr_array((edges.n, model.k), dtype=complex), np.zeros(edges.n)
    with bar.extra_phase("sample"):
        for sample in chain(model.assuming(smallest=2), samples, rng, workers):
            cover = sample.memberships
            member = (cover.counts > 0) & ~by_chance(sample, workers)
            total += cover.matrix(member[cover.points] * (1 + 1j * sample.explained))
            placed += member
    total, placed = total[edges.position] / samples, placed[edges.position] / samples
    pairs, frequency = Memberships.from_matrix(total), total.data.real
    # A node that is torn between communities is no outlier.
    likeliest = pairs.best(frequency) & (placed >= constants.PLACED)[pairs.points]
    found = Estimate(pairs, frequency, total.data.imag, likeliest | (frequency >= constants.MEMBER))
    return found.keeping(sum_by(pairs.clusters[found.chosen], None, pairs.k) >= min_size)


def with_dense_core(found: Estimate, edges: Edges, min_size: int) -> Estimate:
    """Make a community of the outliers that plainly are one."""
    cover = found.memberships
    core = dense_core(edges, cover.counts[edges.order] == 0)[edges.position]
    if np.count_nonzero(core) < max(min_size, constants.MIN_SIZE):
        return found
    added = Memberships.from_labels(np.where(core, cover.k, -1), cover.k + 1)
    return found.choosing(added.union(cover))


def with_hubs(
    found: Estimate, graph: Graph, edges: Edges, most: int, min_size: int, workers: Workers
) -> Estimate:
    """Part the communities that only hubs hold together, and add the hubs to each.

    Where none was found, the whole graph may be such a one.
    """
    tried = found if found.k else Estimate.whole(graph.n)
    labels = split_at_hubs(graph, edges, tried.memberships, min_size, workers)
    if tried.k <= labels.max() < most:
        found = tried.relabelled(labels)
    cover = found.memberships
    return found.choosing(cover.union(linked_to_all(graph, cover)))


def with_parts(
    found: Estimate, edges: Edges, k: int, rng: np.random.Generator, workers: Workers
) -> Estimate:
    """Make communities of the best parts of those found, up to `k` in all.

    A significant part leaves its community. Any other stays in it too, as far as alpha allows:
    a k that is too high should not break up what is really there.
    """
    pairs, members = found.pairs, np.flatnonzero(found.chosen)
    points, old = pairs.points[members], pairs.clusters[members]
    labels, significant = peel(edges, edges.position[points], old, k, rng, workers)
    moved = labels != old
    stays = np.delete(np.arange(pairs.total), members[significant])
    packed = np.append(pairs.pairs[stays], pack(points, labels)[moved])
    order = np.argsort(packed)
    source = np.append(stays, members[moved])[order]
    explained = found.explained.copy()
    explained[members[moved]] = 0  # the part explains those edges now, so a budget prefers it
    explained = np.append(explained[stays], found.explained[members[moved]])[order]
    pairs = Memberships.from_pairs(packed, pairs.n, int(labels.max()) + 1)
    return Estimate(pairs, found.frequency[source], explained, found.chosen[source])
