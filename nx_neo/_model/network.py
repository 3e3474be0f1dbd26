"""What the model reads of a graph, which no search changes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask, Offsets
from nx_neo._model import settings
from nx_neo._model._expectation import lower_ends
from nx_neo._model.backbone import HEAVINESS, TEMPERED


@dataclass(frozen=True, eq=False)
class Network:
    """A graph without self-loops, in regions that no edge joins and that share no parameter.

    An edge's weight counts only as its grade: a place in `heaviness`, which is in standard
    deviations from the other weights at its two ends.
    """

    graph: Graph
    region: Indices
    regions: int
    grades: NDArray[np.uint8]
    heaviness: Floats

    @classmethod
    def of(cls, graph: Graph, region: Indices) -> Self:
        """Drop the edges between regions of a `backbone`."""
        region, regions = renumber(region)
        if regions > 1:
            graph = graph.keeping(graph.by_entry(region) == region[graph.indices])
        if graph.unweighted:
            return cls(graph, region, regions, np.zeros(len(graph.indices), np.uint8), np.zeros(1))
        grades = np.searchsorted(TEMPERED, graph.edge_weight).astype(np.uint8)
        return cls(graph, region, regions, grades, HEAVINESS)

    def part(self, regions: Mask, workers: Workers) -> Self:
        """Return the network of the marked regions."""
        nodes = regions[self.region]
        return self.of(self.graph.among(nodes, workers), self.region[nodes])

    def by_region(self, values: NDArray[Any] | None) -> Floats:
        """Add up a value of each node, or count the nodes."""
        return sum_by(self.region, values, self.regions)

    @cached_property
    def degree(self) -> Floats:
        """The number of edges of each node."""
        return np.diff(self.graph.indptr).astype(np.float64)

    @cached_property
    def widest(self) -> int:
        """The greatest degree."""
        return int(self.degree.max())

    @cached_property
    def volume(self) -> Floats:
        """The edge ends of each region."""
        return self.by_region(self.degree)

    @cached_property
    def mean_degree(self) -> Floats:
        """By node, that of its region."""
        return np.asarray(np.maximum(self.volume / self.by_region(None), 1)[self.region])

    @cached_property
    def grade_counts(self) -> Floats:
        """The edge ends of each region and grade."""
        width = len(self.heaviness)
        if width == 1:
            return self.volume[:, None]
        cells = self.graph.by_entry(self.region * np.int32(width)) + self.grades
        return sum_by(cells, None, self.regions * width).reshape(-1, width)

    @cached_property
    def community_cost(self) -> Floats:
        """By region, the nats that it takes to state a community's two parameters, as in BIC."""
        return np.log(np.maximum(self.volume / 2, 1))

    @cached_property
    def log_count(self) -> Floats:
        """Log m for each number of memberships, and 0 for none."""
        return np.log(np.maximum(np.arange(settings.MOST_MEMBERSHIPS + 1), 1))

    @cached_property
    def log_orders(self) -> Floats:
        """Log m! for each number of memberships."""
        return np.cumsum(self.log_count)

    @cached_property
    def charged(self) -> Floats:
        """The edges for which a node pays a cost of overlap. A hub pays less, as hubs do bridge."""
        return np.minimum(self.degree, settings.HUB_DEGREE * self.mean_degree)

    @cached_property
    def homeless(self) -> Floats:
        """What an outlier of high degree pays, so that leaving is no way around that cost."""
        return np.asarray(np.log(2) * np.maximum(self.degree - self.mean_degree / 2, 0))

    @cached_property
    def lower_ends(self) -> Offsets:
        """Where each node's entries for the nodes before it end."""
        return lower_ends(self.graph)

    @cached_property
    def room(self) -> Offsets:
        """The most communities of each node: each needs an edge."""
        return np.minimum(np.diff(self.graph.indptr), settings.MOST_MEMBERSHIPS)

    @property
    def classes(self) -> Offsets:
        """Where each node's class starts in `pseudo_counts`."""
        return self._classes[0]

    @property
    def pseudo_counts(self) -> Floats:
        """For each class in turn, the prior's nodes with 0, 1, 2 or more communities."""
        return self._classes[1]

    @property
    def class_region(self) -> Indices:
        """The region of each of `pseudo_counts`."""
        return self._classes[2]

    @cached_property
    def _classes(self) -> tuple[Offsets, Floats, Indices]:
        """Class the nodes by region and by the octave of their degree.

        Those below the mean show too little of their memberships to be a class of their own. Until
        the graph says otherwise, a node of mean degree has a further community one time in three.
        One of higher degree has more, and is less often an outlier.
        """
        octave = np.frexp(np.maximum(self.degree, self.mean_degree))[1]
        label, count = renumber(self.region.astype(np.int64) * (octave.max() + 1) + octave)
        width = 2 ** of_groups(label, octave, count).astype(np.int64)
        width = np.minimum(width, settings.MOST_MEMBERSHIPS + 1)
        starts, owner = np.cumsum(width) - width, np.repeat(np.arange(count), width)
        ratio = sum_by(label, self.degree / self.mean_degree, count) / sum_by(label, None, count)
        ratio, m = ratio[owner], np.arange(len(owner)) - starts[owner]
        further, none = ratio / (ratio + 2), settings.PRIOR_OUTLIERS / (1 + ratio**2)
        chance = np.where(m, (1 - none) * (1 - further) * further ** np.maximum(m - 1, 0), none)
        # Whole multiples of a power of two can be counted up and down without rounding.
        counts = np.ceil(settings.PRIOR_NODES * chance * 2.0**20) / 2.0**20
        return starts[label], counts, of_groups(label, self.region, count)[owner]
