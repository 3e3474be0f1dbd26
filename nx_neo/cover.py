"""The result of a clustering, with everything known about it."""

import operator
import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Self, SupportsIndex, TypeAlias, overload

import numpy as np
import scipy.sparse as sp

from nx_neo._core.typing import Offsets, Reals
from nx_neo._input.communities import Communities, read_cover, read_subset
from nx_neo._result import display, file, tables
from nx_neo._result.record import Record

if TYPE_CHECKING:
    import pandas as pd

# Stands for None in a cover built from sets, so that users of results need not rule it out.
_MaybeNone: TypeAlias = Any


class Cover(Sequence[set[Any]]):
    """Overlapping communities and their outliers, as `neo_cover` and `neo_kmeans` return them.

    A cover is a read-only sequence of sets. Two are equal if they have the same nodes, in any
    order, and the same communities in the same order. Its sets and sparse matrices are fresh
    copies, which are yours to change: keep one in a variable rather than asking for it in a loop.

    Parameters
    ----------
    communities : list of sets of nodes
        From any method. They keep their order. What sets cannot tell is None: `strength`,
        `confidence`, `objective`, `history`, `n_iter` and `converged`.
    nodes : iterable of nodes, optional
        All nodes, such as the graph; those in no community are the outliers. By default, the
        members in sorted order.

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
    >>> cover[1]
    {4, 5, 6, 7, 8}
    >>> cover == nx_neo.Cover([range(5), range(4, 9)])
    True
    """

    _record: Record

    def __init__(
        self, communities: Communities | Record, nodes: Iterable[Hashable] | None = None
    ) -> None:
        if isinstance(communities, Record):  # how the package itself makes one
            vars(self)["_record"] = communities
            return
        vars(self)["_record"] = Record.counted(*read_cover(communities, nodes))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a Cover is read-only, so {name} cannot be set")

    def __len__(self) -> int:
        return self._record.memberships.k

    def __iter__(self) -> Iterator[set[Any]]:
        record = self._record
        return (set(record.named(record.members(j))) for j in range(len(self)))

    @overload
    def __getitem__(self, position: SupportsIndex) -> set[Any]: ...
    @overload
    def __getitem__(self, position: slice) -> list[set[Any]]: ...
    def __getitem__(self, position: SupportsIndex | slice) -> set[Any] | list[set[Any]]:
        if isinstance(position, slice):
            return [self[j] for j in range(len(self))[position]]
        j = operator.index(position)
        if not -len(self) <= j < len(self):
            raise IndexError(f"there is no community {j} in a cover of {len(self)}")
        return set(self._record.named(self._record.members(j % len(self))))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cover):
            return NotImplemented
        return self.communities == other.communities and self.outliers == other.outliers

    def __hash__(self) -> int:
        return hash(tuple(map(frozenset, self)))

    def __repr__(self) -> str:
        return f"<Cover: {display.headline(self._record)}>"

    def _repr_html_(self) -> str:
        return display.as_html(self._record)

    @property
    def communities(self) -> list[set[Any]]:
        """The k communities as sets of nodes: largest first, or in the order given."""
        return list(self)

    @property
    def outliers(self) -> set[Any]:
        """The nodes that are in no community."""
        return set(self._record.named(np.flatnonzero(self._record.memberships.counts == 0)))

    @property
    def nodes(self) -> list[Any]:
        """All nodes, in the order of the rows of `membership`. For a matrix, 0 to n − 1."""
        return list(self._record.nodes)

    @property
    def labels(self) -> Offsets:
        """An array of each node's strongest community, or −1, in the order of `nodes`.

        Of equally strong ones it names the first, as it does in a cover built from sets.

        Examples
        --------
        >>> import nx_neo
        >>> nx_neo.Cover([{0, 1}, {1, 2}], nodes=range(4)).labels.tolist()
        [0, 0, 1, -1]
        """
        pairs, strength = self._record.memberships, self._record.strength
        values = np.ones(pairs.total) if strength is None else strength.astype(np.float64)
        return pairs.labels(values).astype(np.int64)

    @property
    def row_labels(self) -> "pd.Index | None":
        """The index of the DataFrame whose rows were clustered; None for any other input."""
        labels = self._record.row_labels
        return None if labels is None else labels.copy(deep=True)

    @property
    def membership(self) -> sp.csr_array:
        """A sparse boolean n×k matrix, with columns in the order of `communities`."""
        return self._record.matrix(np.ones(self._record.memberships.total, bool))

    @property
    def strength(self) -> "sp.csr_array | _MaybeNone":
        """How firmly each member belongs, from 0 to 1, stored in the pattern of `membership`.

        In a graph it is the share of the node's edge weight that goes into the community. For
        vectors it is r² / (r² + δ²), where δ is the distance to the cluster's mean and r² the
        cluster's mean δ²: 1 at the mean, and ½ at a typical distance. Isolated nodes and rows of
        weight 0 have a stored 0. With negative weights, it is the share of the node's absolute
        weight that is positive and goes into the community, or negative and leaves it.
        """
        strength = self._record.strength
        return None if strength is None else self._record.matrix(strength)

    @property
    def confidence(self) -> sp.csr_array | None:
        """Each membership's probability, in the pattern of `membership`, from a guided call.

        It is None for an unguided call, for the levels of a hierarchy other than `neo_cover`'s, for
        vectors, and for a cover built from sets.
        """
        confidence = self._record.confidence
        return None if confidence is None else self._record.matrix(confidence)

    @property
    def parents(self) -> list[int] | None:
        """For each community, the position of one that contains it in the next coarser level."""
        return None if self._record.parents is None else list(self._record.parents)

    @property
    def objective(self) -> "float | _MaybeNone":
        """The extended normalized cut of a graph, or the weighted sum of squared distances."""
        return None if self._record.history is None else self._record.history[-1]

    @property
    def history(self) -> "list[float] | _MaybeNone":
        """The objective during the last refinement, from its first state within the budgets."""
        return None if self._record.history is None else list(self._record.history)

    @property
    def n_iter(self) -> "int | _MaybeNone":
        """The number of steps that the last refinement took, one less than `len(history)`."""
        return None if self._record.history is None else len(self._record.history) - 1

    @property
    def converged(self) -> "bool | _MaybeNone":
        """False if the last refinement was stopped by `max_iter`."""
        return self._record.converged

    @property
    def alpha(self) -> float:
        """The overlap, as given or estimated; for a cover built from sets, as counted."""
        return self._record.alpha

    @property
    def beta(self) -> float:
        """The greatest share of outliers, as given or estimated; from sets, as counted."""
        return self._record.beta

    @property
    def centers(self) -> Reals | None:
        """The k×d cluster means of plain vectors; None for graphs and other kernels."""
        return None if self._record.centers is None else self._record.centers.copy()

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
        pairs, row = self._record.memberships, self._record.rows.get(node)
        if row is None:
            raise KeyError(f"{node!r} is not a node of this cover")
        return list(map(int, pairs.clusters[pairs.indptr[row] : pairs.indptr[row + 1]]))

    def among(self, nodes: Iterable[Hashable]) -> Self:
        """Return the cover of some of the nodes alone.

        Parameters
        ----------
        nodes : iterable of nodes
            Such as a subgraph, or one side of a two-mode graph.

        Returns
        -------
        Cover
            Nodes and communities keep their order. A community with none of these nodes is left
            out, so the later ones move up. `strength`, `confidence`, `centers` and `row_labels`
            keep their values, and `alpha` and `beta` are counted anew. `parents`, `objective` and
            the other facts of the search are None.

        Raises
        ------
        ValueError
            If one of `nodes` is not a node of this cover.

        Examples
        --------
        >>> import nx_neo
        >>> cover = nx_neo.Cover([{0, 1, 2}, {3, 4}, {2, 5}], nodes=range(7))
        >>> part = cover.among([1, 2, 5, 6])
        >>> part.communities, part.outliers
        ([{1, 2}, {2, 5}], {6})
        """
        return type(self)(self._record.among(read_subset(nodes, self._record.nodes)))

    def to_pandas(self, *, confidence: bool = False, row_labels: bool = False) -> "pd.DataFrame":
        """Return a table with a row for each membership, and one for each outlier.

        Parameters
        ----------
        confidence : bool, default False
            Add the column ``confidence``, which is NaN for an outlier.
        row_labels : bool, default False
            Index the table by `row_labels`, so that ``frame.join(table)`` matches the rows of the
            DataFrame that was clustered, if its labels are distinct.

        Returns
        -------
        pandas.DataFrame
            Columns ``node``, ``community`` and ``strength``, in node order. An outlier has
            community −1 and strength 0. In a cover built from sets, a member's strength is NaN.

        Raises
        ------
        ValueError
            If the cover lacks the confidence or row labels that are asked for.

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
        return tables.membership_table(self._record, confidence, row_labels)

    def summary(self, G: Any, *, weight: Hashable | None = "weight") -> "pd.DataFrame":
        """Return a table with a row for each community, measured on a graph or on vectors.

        Parameters
        ----------
        G : networkx graph, adjacency matrix, or the `X` of `neo_kmeans`
            A graph must hold every member. `X` must have the rows that were clustered, in the same
            order, but may have other columns.
        weight : hashable or None, default "weight"
            The edge attribute that holds the weight, 1 where it is missing. None ignores weights.

        Returns
        -------
        pandas.DataFrame
            Indexed by community. ``size`` counts its members, and ``shared`` those that are in
            another community too.

            For a graph, ``density`` is the share of its pairs that have a positive edge.
            ``conductance`` and ``significance`` are as in `nx_neo.quality`. ``top_members`` lists
            up to five, by falling net edge weight into the community. A shared node that has more
            weight in another community comes after the others, so that no hub leads them all.
            The main hub leads the community in which it has the most.

            For vectors, ``top_columns`` maps up to five columns, the most telling first, to how
            many standard deviations the cluster's mean lies above that of all rows but outliers.

        Examples
        --------
        >>> import networkx as nx
        >>> import nx_neo
        >>> cover = nx_neo.Cover([range(6), range(5, 12)])
        >>> cover.summary(nx.barbell_graph(6, 0))[["size", "shared", "top_members"]]
        ... # doctest: +NORMALIZE_WHITESPACE
                   size  shared       top_members
        community
        0             6       1   [0, 1, 2, 3, 4]
        1             7       1  [6, 7, 8, 9, 10]
        >>> X = [[0, 5], [0, 6], [9, 5], [9, 6]]
        >>> nx_neo.neo_kmeans(X, 2, seed=0).summary(X)["top_columns"].tolist()
        [{0: -1.0}, {0: 1.0}]
        """
        if tables.holds_vectors(self._record, G):
            return tables.cluster_table(self._record, G)
        return tables.summary_table(self.communities, G, weight)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write everything that the cover holds to a JSON file, which later versions can read.

        Parameters
        ----------
        path : str or path
            A file that is already there is replaced, or left whole if saving fails. It keeps its
            owner, permissions and links.

        Raises
        ------
        TypeError
            If a node is not an integer, a float, text, a NumPy scalar or a tuple of them, or a
            row label cannot be kept. Nothing is written then.
        PermissionError
            If the file is write-protected.

        Examples
        --------
        >>> import nx_neo
        >>> nx_neo.Cover([{1, "1"}, {"1", (2, "b")}]).save("cover.json")
        """
        file.write(self._record, Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` wrote. Unlike unpickling, this runs no code from the file.

        Parameters
        ----------
        path : str or path
            The file.

        Returns
        -------
        Cover
            Equal to the one that was saved, with the same attributes.

        Raises
        ------
        ValueError
            If the file is damaged, or has a newer format.

        Examples
        --------
        >>> import nx_neo
        >>> nx_neo.Cover([{1, 2}, {2, 3}], nodes=range(5)).save("cover.json")
        >>> nx_neo.Cover.load("cover.json")
        <Cover: 2 communities of 5 nodes, 1 shared, 2 outliers>
        """
        return cls(file.read(Path(path)))
