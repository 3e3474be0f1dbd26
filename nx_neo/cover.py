"""The result of a clustering, with everything known about it."""

import html
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NoReturn, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from nx_neo._core.extras import require
from nx_neo._core.order import largest_first

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_COMMUNITIES = 10
_SHOWN_MEMBERS = 5


class Cover:
    """Overlapping communities and their outliers, as `neo_cover` and `neo_kmeans` return them.

    A cover is read-only: its sets and sparse matrices are fresh copies, which are yours to change.
    Keep one in a variable rather than asking for it in a loop. A cover can be pickled, and read
    back by the same version of nx_neo.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> G = nx.compose(nx.complete_graph(5), nx.complete_graph(range(4, 9)))
    >>> cover = nx_neo.neo_cover(G, k=2, alpha=1 / 9, beta=0, seed=0)
    >>> cover
    <Cover: 2 communities of 9 nodes, 1 shared, 0 outliers, objective 0.3333>
    >>> cover.communities_of(4)
    [0, 1]
    """

    _nodes: Sequence[Hashable]
    _strength: sp.csr_array
    _history: tuple[float, ...]
    _converged: bool
    _alpha: float
    _beta: float
    _centers: NDArray[np.floating[Any]] | None
    _confidence: NDArray[np.floating[Any]] | None
    _parents: list[int] | None
    _row_labels: "pd.Index | None"

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("a Cover is not built directly: call neo_cover or neo_kmeans")

    @classmethod
    def _build(
        cls,
        nodes: Sequence[Hashable],
        strength: sp.csr_array,
        *,
        history: float | Sequence[float],
        converged: bool,
        alpha: float,
        beta: float,
        centers: NDArray[np.floating[Any]] | None = None,
        confidence: NDArray[np.floating[Any]] | None = None,
        parents: Sequence[int] | NDArray[np.integer[Any]] | None = None,
        row_labels: "pd.Index | None" = None,
    ) -> Self:
        """Build a result, with the columns of `strength` put `largest_first`.

        `confidence` is in the order of `strength.data`; `centers` and `parents` go by column.
        """
        order = largest_first(strength)
        rank = np.argsort(order)
        # Each entry carries its old position through the sort.
        entries = np.arange(strength.nnz), rank[strength.indices], strength.indptr
        moved = sp.csr_array(entries, shape=strength.shape).sorted_indices()
        index_type = np.int32 if max(moved.nnz, *moved.shape) < 2**31 else np.int64
        pattern = moved.indices.astype(index_type), moved.indptr.astype(index_type)
        cover = object.__new__(cls)
        vars(cover).update(
            _nodes=nodes,
            _strength=sp.csr_array((strength.data[moved.data], *pattern), shape=moved.shape),
            _history=tuple(np.array(history, float, ndmin=1).tolist()),
            _converged=converged,
            _alpha=alpha,
            _beta=beta,
            _centers=None if centers is None else centers[order],
            _confidence=None if confidence is None else confidence[moved.data],
            _parents=None if parents is None else np.asarray(parents)[order].tolist(),
            _row_labels=row_labels,
        )
        return cover

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a Cover is read-only, so {name} cannot be set")

    @property
    def communities(self) -> list[set[Any]]:
        """The k communities as sets of nodes, largest first."""
        columns = self._strength.tocsc()
        members = self._named(columns.indices)
        return [set(members[start:stop]) for start, stop in pairwise(columns.indptr.tolist())]

    @property
    def outliers(self) -> set[Any]:
        """The nodes that are in no community."""
        return set(self._named(np.flatnonzero(np.diff(self._strength.indptr) == 0)))

    @property
    def nodes(self) -> list[Any]:
        """All nodes, in the order of the rows of `membership`. For a matrix, 0 to n − 1."""
        return list(self._nodes)

    @property
    def membership(self) -> sp.csr_array:
        """A sparse boolean n×k matrix, with columns in the order of `communities`."""
        membership = self.strength
        membership.data = np.ones(membership.nnz, bool)
        return membership

    @property
    def strength(self) -> sp.csr_array:
        """How firmly each member belongs, from 0 to 1, stored in the pattern of `membership`.

        In a graph it is the share of the node's edge weight that goes into the community. For
        vectors it is r² / (r² + δ²), where δ is the distance to the cluster's mean and r² the
        cluster's mean δ²: 1 at the mean, and ½ at a typical distance. Isolated nodes and rows of
        weight 0 have a stored 0.
        """
        return self._strength.copy()

    @property
    def confidence(self) -> sp.csr_array | None:
        """The model's probability of each membership, in its pattern; None if unguided."""
        if self._confidence is None:
            return None
        confidence = self.strength
        confidence.data = self._confidence.astype(np.float64)
        return confidence

    @property
    def parents(self) -> list[int] | None:
        """For each community, the position of one that contains it in the next coarser level."""
        return None if self._parents is None else list(self._parents)

    @property
    def row_labels(self) -> "pd.Index | None":
        """The index of the DataFrame that was clustered; None for any other input."""
        return None if self._row_labels is None else self._row_labels.copy(deep=True)

    @property
    def objective(self) -> float:
        """The extended normalized cut of a graph, or the weighted sum of squared distances."""
        return self._history[-1]

    @property
    def history(self) -> list[float]:
        """The objective during the last refinement, from its first state within the budgets."""
        return list(self._history)

    @property
    def n_iter(self) -> int:
        """The number of steps that the last refinement took, one less than `len(history)`."""
        return len(self._history) - 1

    @property
    def converged(self) -> bool:
        """False if the last refinement was stopped by `max_iter`."""
        return self._converged

    @property
    def alpha(self) -> float:
        """The overlap, as given or estimated."""
        return self._alpha

    @property
    def beta(self) -> float:
        """The greatest share of outliers, as given or estimated."""
        return self._beta

    @property
    def centers(self) -> NDArray[np.floating[Any]] | None:
        """The k×d cluster means of plain vectors; None for graphs and other kernels."""
        return None if self._centers is None else self._centers.copy()

    def communities_of(self, node: Hashable) -> list[int]:
        """Return the positions in `communities` of those that hold `node`.

        Parameters
        ----------
        node : hashable
            A node of the graph, or a row number.

        Returns
        -------
        list of int
            In rising order; empty for an outlier.

        Raises
        ------
        KeyError
            If `node` is not one of `nodes`.

        Examples
        --------
        >>> import networkx as nx
        >>> import nx_neo
        >>> nx_neo.neo_cover(nx.barbell_graph(4, 0), 2, 0, 0, seed=0).communities_of(7)
        [1]
        """
        if node not in self._rows:
            raise KeyError(f"{node!r} is not a node of this cover")
        start, stop = self._strength.indptr[self._rows[node] :][:2]
        return list(map(int, self._strength.indices[start:stop]))

    def to_pandas(self) -> "pd.DataFrame":
        """Return a table with a row for each membership, and one for each outlier.

        Returns
        -------
        pandas.DataFrame
            Columns ``node``, ``community`` and ``strength``, in node order. An outlier has
            community −1 and strength 0.

        Examples
        --------
        >>> import networkx as nx
        >>> import nx_neo
        >>> nx_neo.neo_cover(nx.barbell_graph(4, 0), 2, 0, 0, seed=0).to_pandas()[2:5]
           node  community  strength
        2     2          0      1.00
        3     3          0      0.75
        4     4          1      0.75
        """
        pandas = require("pandas", "pandas", "Cover.to_pandas")
        counts = np.diff(self._strength.indptr)
        rows = np.repeat(np.arange(len(counts)), np.maximum(counts, 1))
        community, strength = np.full(len(rows), -1), np.zeros(len(rows))
        community[counts[rows] > 0] = self._strength.indices
        strength[counts[rows] > 0] = self._strength.data
        nodes = self._named(rows)
        # Left to itself, pandas would turn the nodes 1 and 2.5 into 1.0 and 2.5.
        mixed = len(set(map(type, self._nodes))) > 1
        node = pandas.Series(nodes, dtype=object if mixed else None)
        return pandas.DataFrame({"node": node, "community": community, "strength": strength})

    def __repr__(self) -> str:
        return f"<Cover: {self._summary()}>"

    def _repr_html_(self) -> str:
        columns = self._strength.tocsc()
        shared = np.diff(self._strength.indptr) > 1
        k = columns.shape[1]
        rows = []
        for community in range(min(k, _SHOWN_COMMUNITIES)):
            span = slice(*columns.indptr[community : community + 2])
            members = columns.indices[span]
            core = members[np.argsort(-columns.data[span], kind="stable")[:_SHOWN_MEMBERS]]
            cells = community, len(members), shared[members].sum()
            names = html.escape(", ".join(map(str, self._named(core))))
            rows.append("".join(f"<td>{cell}</td>" for cell in (*cells, names)))
        if k > _SHOWN_COMMUNITIES:
            rows.append(f'<td colspan="4">and {k - _SHOWN_COMMUNITIES:,} more</td>')
        return (
            # The classes keep MathJax from reading a name with $ signs as a formula.
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><b>Cover</b>: {self._summary()}; alpha {self.alpha:.4g}, beta {self.beta:.4g}</p>"
            "<table><tr><th>community</th><th>size</th><th>shared</th><th>strongest members</th>"
            f"</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table></div>"
        )

    def _summary(self) -> str:
        n, k = self._strength.shape
        counts = np.diff(self._strength.indptr)
        outliers = np.count_nonzero(counts == 0)
        return (
            f"{k:,} {'community' if k == 1 else 'communities'} of {n:,} node{'s' * (n != 1)}, "
            f"{np.count_nonzero(counts > 1):,} shared, "
            f"{outliers:,} outlier{'s' * int(outliers != 1)}, objective {self.objective:.4g}"
        )

    @cached_property
    def _rows(self) -> dict[Hashable, int]:
        return {node: row for row, node in enumerate(self._nodes)}

    def _named(self, rows: NDArray[np.integer[Any]]) -> list[Any]:
        numbers: list[int] = rows.tolist()
        if isinstance(self._nodes, range):
            return numbers
        return list(map(self._nodes.__getitem__, numbers))
