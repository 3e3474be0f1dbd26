"""Communities of a graph that changes through time."""

from collections.abc import Hashable, Iterable
from itertools import chain
from typing import Any

import numpy as np
import scipy.sparse as sp

from nx_neo._core.typing import Seed
from nx_neo._input.arguments import is_auto, real_number
from nx_neo._input.graphs import Reweighted, has_no_nodes, read_scaled_graph
from nx_neo._input.seed import generator
from nx_neo._input.sequences import check_graphs
from nx_neo.communities import neo_cover
from nx_neo.cover import Cover

# An edge is forgotten once it would keep less than this share of its last weight. The model counts
# even the lightest edge for something, so old ones would otherwise pile up and blur every border.
_FORGOTTEN = 0.1


def neo_sequence(
    graphs: Iterable[Any],
    *,
    memory: float = 0.5,
    weight: Hashable | None = "weight",
    seed: Seed = None,
    **options: Any,
) -> list[Cover]:
    """Find the communities of each graph of a sequence, with the help of the graphs before it.

    Each graph is read together with the fading edges of the earlier ones, and each cover is a warm
    start from the one before. So communities last through a graph that shows them poorly, and
    change only where the edges have.

    Parameters
    ----------
    graphs : iterable of graphs
        In order of time, each of any kind that `neo_cover` takes. Nodes may come and go. They are
        read one at a time, and are not changed.
    memory : float, default 0.5
        The share of its weight that an edge keeps from one graph to the next, from 0 to below 1.
        An edge that does not recur is forgotten once less than a tenth is left. Use 0 if each
        graph is complete in itself, and more if each is a thin sample, such as an hour's contacts.
    weight, seed
        As for `neo_cover`.
    **options
        Other arguments of `neo_cover`, for every graph. Communities given as `init` are for the
        first. With `resolution`, or with `alpha` and `beta` but no `k`, each cover is found afresh
        from the remembered edges.

    Returns
    -------
    list of Cover
        One for each graph, of that graph's nodes. Strengths and cuts count remembered edges too.

    Raises
    ------
    ValueError, TypeError
        If `memory` is invalid, or as for `neo_cover`, with a note that names the graph.

    See Also
    --------
    track_communities : Gathers the communities of these covers into lasting streams.

    Examples
    --------
    Two teams, one of which hardly meets in the second week:

    >>> import networkx as nx
    >>> import nx_neo
    >>> busy = nx.barbell_graph(5, 0)
    >>> quiet = nx.restricted_view(busy, [], nx.complete_graph(range(6, 10)).edges)
    >>> for cover in nx_neo.neo_sequence([busy, quiet], seed=0):
    ...     print(cover.communities)
    [{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}]
    [{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}]
    """
    if not 0 <= (kept := real_number("memory", memory)) < 1:
        raise ValueError(f"memory must be from 0 to below 1, not {memory!r}")
    check_graphs(graphs)
    rng, past, covers = generator(seed), _Past(kept), list[Cover]()
    init = options.pop("init", "lrsdp")
    afresh = init if isinstance(init, str) else "lrsdp"
    for t, G in enumerate(graphs):
        try:
            past.fade()
            if has_no_nodes(G):
                covers.append(Cover([]))
                continue
            current = past.joined_with(G, weight)
            if covers:
                shared = not set(current.nodes).isdisjoint(chain.from_iterable(covers[-1]))
                init = covers[-1] if shared and _allows_warm_start(options) else afresh
            covers.append(neo_cover(current, init=init, seed=rng, **options))
        except (TypeError, ValueError) as error:
            error.add_note(f"G is graphs[{t}].")
            raise
    return covers


def _allows_warm_start(options: dict[str, Any]) -> bool:
    """Tell whether `neo_cover` would take `init` with these options, and leave a free k free."""
    k, alpha, beta = (not is_auto(options.get(name, "auto")) for name in ("k", "alpha", "beta"))
    return k or not (options.get("resolution", 1) != 1 or (alpha and beta))


class _Past:
    """The fading edges among all nodes seen so far, those that are absent now included."""

    def __init__(self, memory: float) -> None:
        self._memory = memory
        self._rows: dict[Hashable, int] = {}
        self._weight = sp.csr_array((0, 0))
        self._left = sp.csr_array((0, 0))  # by edge: the share that is left since it was last seen

    def fade(self) -> None:
        """Let one step of time pass."""
        kept = self._left * self._memory >= _FORGOTTEN
        self._left = self._left.multiply(kept) * self._memory
        self._weight = self._weight.multiply(kept) * self._memory

    def joined_with(self, G: Any, weight: Hashable | None) -> Reweighted:
        """Take in the edges of `G`, and return all edges among its nodes."""
        nodes, graph, exponent = read_scaled_graph(G, weight)
        rows = np.array([self._rows.setdefault(node, len(self._rows)) for node in nodes], np.int64)
        shape, ends = (len(self._rows),) * 2, (rows[graph.tails], rows[graph.indices])
        edges = sp.csr_array((np.ldexp(graph.edge_weight, exponent), ends), shape=shape)
        self._weight.resize(shape)
        self._left.resize(shape)
        self._weight, self._left = self._weight + edges, self._left.maximum(edges != 0)
        return Reweighted(G, nodes, self._weight[rows][:, rows])
