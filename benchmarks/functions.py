"""Every public function, through each kind of input, beside a call whose cost a user knows."""

import io
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import networkx as nx
import numpy as np
from scipy import sparse
from timing import Call, Cost, apart, measure
from workloads import rewired

import nx_neo
from nx_neo import quality

Group: TypeAlias = dict[str, Call]  # the first call is the one that the others are compared with

HEADER = "Call", "Small, ms", "Ratio", "Large, ms", "Ratio", "Large, MB"
ONE = {"seed": 0, "n_jobs": 1}


def finding(G: nx.Graph, cover: nx_neo.Cover, X: np.ndarray) -> Group:
    """Return the ways to find communities. `X` has a row for each node."""
    import pandas as pd

    def neo(graph: object = G, *args: float, **options: object) -> Call:
        return lambda: nx_neo.neo_cover(graph, *args, **ONE, **options)

    rng, k = np.random.default_rng(0), len(G.graph["communities"])
    size = len(G) // k
    A = nx.to_scipy_sparse_array(G, dtype=float)
    upper = sparse.triu(A, format="csr")
    upper.data = rng.lognormal(size=upper.nnz)
    weighted = nx.from_scipy_sparse_array(upper)
    upper.data *= rng.choice([1, -1], upper.nnz, p=[0.9, 0.1])
    signed, changed = map(nx.from_scipy_sparse_array, (upper, rewired(A, 0.01)))
    table = pd.DataFrame(X[:, :4]).assign(kind=[f"kind {j % 20}" for j in cover.labels])
    levels = nx_neo.neo_hierarchy(G, **ONE)
    known = [sorted(community)[:3] for community in G.graph["communities"][:2]]
    return {
        "`neo_cover(G)`": neo(),
        "`neo_communities`": lambda: nx_neo.neo_communities(G, **ONE),
        "A sparse matrix": neo(A),
        "A `MultiDiGraph`": neo(nx.MultiDiGraph(G)),
        "Weights": neo(weighted),
        "Weights, a tenth negative": neo(signed),
        "`k`, twice the true one": neo(G, 2 * k),
        "`k`, `alpha` and `beta`": neo(G, k, 0.2, 0),
        "The same, `guided=True`": neo(G, k, 0.2, 0, guided=True),
        "`resolution=2`": neo(resolution=2),
        "`min_size`, twice the usual size": neo(min_size=2 * size),
        "`max_size`, half the usual size": neo(max_size=size // 2),
        "`fixed`, two sets": neo(fixed=known),
        "`features`, 32 columns": neo(features=X),
        "`features`, a DataFrame of 5": neo(features=table),
        "`init`, the same graph": neo(init=cover),
        "`init`, 1% of the edges moved": neo(changed, init=cover),
        "`n_init=3`": neo(n_init=3),
        "`neo_hierarchy`": lambda: nx_neo.neo_hierarchy(G, **ONE),
        "`neo_hierarchy`, `max_size`": lambda: nx_neo.neo_hierarchy(G, max_size=size // 2, **ONE),
        "`neo_hierarchy`, `init`": lambda: nx_neo.neo_hierarchy(changed, init=levels, **ONE),
        "`neo_local`, one node": lambda: nx_neo.neo_local(G, 0, seed=0),
        "`neo_sequence`, 3 graphs": lambda: nx_neo.neo_sequence([G, changed, G], **ONE),
        "`quality.stability`, 10 runs": lambda: quality.stability(G, cover, runs=10, seed=0),
    }


def dense(n: int) -> Group:
    """Return the calls on the correlations of `n` series in ten groups."""
    import pandas as pd

    rng = np.random.default_rng(0)
    C = np.corrcoef(rng.normal(rng.normal(size=(10, 200))[np.arange(n) % 10]))
    positive, table = abs(C), pd.DataFrame(C)
    return {
        "`scipy.sparse.csr_array(C)`": lambda: sparse.csr_array(C),
        "`neo_cover(C)`": lambda: nx_neo.neo_cover(C, **ONE),
        "Its absolute values": lambda: nx_neo.neo_cover(positive, **ONE),
        "A DataFrame": lambda: nx_neo.neo_cover(table, **ONE),
    }


def vectors(n: int) -> Group:
    """Return the calls on `n` rows of 32 columns, from ten Gaussian blobs."""
    import pandas as pd
    from sklearn.cluster import KMeans
    from sklearn.datasets import make_blobs

    X, _ = make_blobs(n, 32, centers=10, cluster_std=4, random_state=0)
    table, clusters = pd.DataFrame(X), nx_neo.neo_kmeans(X, 10, **ONE)
    estimator = nx_neo.NEOKMeans(10, random_state=0, n_jobs=1)
    return {
        "scikit-learn's `KMeans(10).fit(X)`": lambda: KMeans(10, random_state=0).fit(X),
        "`neo_kmeans`, nothing given": lambda: nx_neo.neo_kmeans(X, **ONE),
        "`k`": lambda: nx_neo.neo_kmeans(X, 10, **ONE),
        "`k`, a DataFrame": lambda: nx_neo.neo_kmeans(table, 10, **ONE),
        "`NEOKMeans`, `fit` and `predict`": lambda: estimator.fit(X).predict(X),
        "`estimate_alpha_beta`": lambda: nx_neo.estimate_alpha_beta(X, 10, **ONE),
        "`draw_clusters`": lambda: render(nx_neo.draw_clusters(X, clusters)),
    }


def results(G: nx.Graph, cover: nx_neo.Cover, folder: Path) -> Group:
    """Return what can be done with a graph and its communities."""
    truth, path = nx_neo.Cover(G.graph["communities"], G), folder / "cover.json"
    tracked, marked = nx_neo.track_communities([cover, truth] * 5), G.copy()
    nx.set_node_attributes(marked, {node: f"kind {node % 20}" for node in G}, "kind")
    K, w = nx_neo.graph_kernel(G)

    def score(name: str, first: object = G) -> tuple[str, Call]:
        return f"`quality.{name}`", lambda: getattr(quality, name)(first, cover)

    alone = "conductance conductance_auc normalized_cut overlapping_modularity significance"
    return {
        "`G.copy()`": G.copy,
        "`planted_cover_graph`": lambda: nx_neo.planted_cover_graph(len(G), len(truth), seed=0),
        **dict(score(name) for name in alone.split()),
        **dict(score(name, truth) for name in ("average_f1", "overlapping_nmi", "omega_index")),
        "`quality.enrichment`": lambda: quality.enrichment(marked, cover, "kind"),
        "`Cover.summary`": lambda: cover.summary(G),
        "`Cover.to_pandas`": cover.to_pandas,
        "`Cover.save` and `load`": lambda: (cover.save(path), nx_neo.Cover.load(path)),
        "`match_communities`": lambda: nx_neo.match_communities(cover, truth),
        "`track_communities`, 10 covers": lambda: nx_neo.track_communities([cover, truth] * 5),
        "`set_community_attributes`": lambda: nx_neo.set_community_attributes(
            marked, cover, overwrite=True
        ),
        "`community_graph`": lambda: nx_neo.community_graph(G, cover),
        "`community_layout`": lambda: nx_neo.community_layout(G, cover),
        "`draw_communities`": lambda: render(nx_neo.draw_communities(G, cover)),
        "`draw_communities`, `focus=0`": lambda: render(nx_neo.draw_communities(G, cover, focus=0)),
        "`draw_overview`": lambda: render(nx_neo.draw_overview(G, cover)),
        "`draw_flow`, 10 covers": lambda: render(nx_neo.draw_flow(tracked)),
        "`explore` and `save`": lambda: nx_neo.explore(G, cover).save(folder / "page.html"),
        "`graph_kernel`": lambda: nx_neo.graph_kernel(G),
        "`solve_lrsdp`, `k=4`": lambda: nx_neo.solve_lrsdp(K, 4, 0.2, 0, sample_weight=w, seed=0),
    }


def render(ax: object) -> None:
    """Save a picture to memory, since most of the work is put off until then."""
    from matplotlib import pyplot as plt

    ax.figure.savefig(io.BytesIO(), format="png")
    plt.close()


def groups(n: int, folder: Path) -> list[Group]:
    """Return all the calls, on inputs of `n` nodes or rows. A dense matrix has fewer."""
    rng = np.random.default_rng(0)
    G = nx_neo.planted_cover_graph(n, max(n // 100, 4), 0.2, seed=0)
    cover = nx_neo.neo_cover(G, **ONE)
    X = rng.normal(cover.membership @ rng.normal(size=(len(cover), 32)))
    return [
        finding(G, cover, X),
        dense(round((200 * n) ** 0.5)),
        vectors(n),
        results(G, cover, folder),
    ]


def rows(small: int, large: int, limit: float) -> Iterator[list[object]]:
    """Yield a row for each call. The first of a group is bold, and the ratios are to its time."""
    from matplotlib import pyplot as plt

    plt.switch_backend("agg")
    with TemporaryDirectory() as folder:
        sizes = [groups(n, Path(folder)) for n in (small, large)]
        for pair in zip(*sizes, strict=True):
            bases = None
            for name in pair[0]:
                costs = [apart(lambda call=group[name]: measure(call), limit) for group in pair]
                row: list[object] = [name if bases else f"**{name}**"]
                bases = bases or costs
                for cost, base in zip(costs, bases, strict=True):
                    if isinstance(cost, Cost) and isinstance(base, Cost):
                        row += [f"{1000 * cost.seconds:,.1f}", f"{cost.seconds / base.seconds:.2f}"]
                    else:
                        row += [cost if isinstance(cost, str) else base, ""]
                peak = getattr(costs[-1], "megabytes", None)
                yield [*row, "" if peak is None else round(peak)]
