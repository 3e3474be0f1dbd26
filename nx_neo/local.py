"""The communities around one node, without the rest of the graph."""

from collections.abc import Hashable
from typing import Any

from nx_neo._core.typing import Seed
from nx_neo._input.adjacency import read_adjacency, read_source
from nx_neo._input.seed import generator
from nx_neo._local.ball import Ball
from nx_neo._local.search import local_communities


def neo_local(
    G: Any, source: Any, *, weight: Hashable | None = "weight", seed: Seed = None
) -> list[set[Any]]:
    """Find all the communities that hold a node, without reading the rest of the graph.

    This reads the few hundred nodes nearest to `source`, and up to about 4,000 if they show no
    sharp border. Among them a partition and its tree find the communities, and the model of
    `neo_communities` says who is shared. The scale is often finer than that of the whole graph.

    Parameters
    ----------
    G : networkx graph, SciPy sparse or NumPy matrix, or DataFrame
        As for `neo_communities`. The time does not depend on the size of a networkx graph. A matrix
        is first checked as a whole, in linear time.
    source : node or collection of nodes
        Whatever is a node of `G` counts as one node, even a tuple.
    weight : hashable or None, default "weight"
        The edge attribute that holds the weight; an edge without it weighs 1. With None, every
        edge weighs 1. A negative weight keeps two nodes apart.
    seed : int or random state, optional
        As for `neo_communities`. The same graph and seed give the same answer in any edge order.

    Returns
    -------
    list of set
        The communities that hold `source`, each connected and of three nodes or more. The one that
        has the greatest share of its edge weight comes first. The list is empty for an outlier. If
        no community holds all of a collection, it has those that hold the most of its nodes.

    Raises
    ------
    ValueError, TypeError
        If `source` is or holds an unknown node, or an edge that is read has an invalid weight.

    Warns
    -----
    NEOWarning
        If chance explains all that was read. The list is then empty. If a source has more than
        2,048 neighbours, and so gets only the communities around its heaviest edges.

    See Also
    --------
    neo_cover : All communities, and those of a node as `Cover.communities_of`.

    Notes
    -----
    A community of more than a few thousand nodes, or 50,000 edges, is found only in part or not at
    all. The edges of `source` itself are always read, so a great hub takes time in proportion.

    Examples
    --------
    Node 0 is in two cliques, and has more edges into the larger one:

    >>> import networkx as nx
    >>> import nx_neo
    >>> G = nx.compose(nx.complete_graph(7), nx.complete_graph([0, 7, 8, 9, 10]))
    >>> [sorted(community) for community in nx_neo.neo_local(G, 0, seed=0)]
    [[0, 1, 2, 3, 4, 5, 6], [0, 7, 8, 9, 10]]
    >>> [sorted(community) for community in nx_neo.neo_local(G, {0, 7}, seed=0)]
    [[0, 7, 8, 9, 10]]
    """
    rng, adjacency = generator(seed), read_adjacency(G, weight)
    found = local_communities(Ball(adjacency, read_source(source, adjacency)), rng)
    adjacency.warn()
    return found
