"""Each part of the model is needed: a test holds with it, and fails without it."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from graphs import (
    blocks,
    cliques,
    covers,
    exact,
    f1,
    heavy_tailed,
    nested,
    planted,
    windmill,
)
from model_ablation import PARTS, without

pytestmark = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")

SPARSE = planted(1500, 60, 0.6, 0.05, mixing=0.2, average_degree=10)
STRAYS = planted(800, 12, 0.2, 0.05, average_degree=16)
MISERABLES = nx.les_miserables_graph()


def chain_of_small_bipartite_graphs():
    G = nx.disjoint_union_all([nx.complete_bipartite_graph(3, 3)] * 200)
    G.add_edges_from((node - 1, node) for node in range(6, 1200, 6))
    return G, blocks(*[6] * 200)


def told_by_weights():
    G, truth = planted(1000, 20, 0.2, 0, mixing=0.6, average_degree=20)
    rng = np.random.default_rng(0)
    for u, v, data in G.edges(data=True):
        data["weight"] = rng.random() + any({u, v} <= c for c in truth)
    return G, truth


def strays_found():
    strays = set(STRAYS[0]).difference(*STRAYS[1])
    return np.mean([len(strays & cover.outliers) / len(strays) for cover in covers(STRAYS[0])])


def most_nested():
    pairs = (pair for cover in covers(nested()[0]) for pair in combinations(cover, 2))
    return max(len(large & small) / len(small) for large, small in pairs)


def mean_cut(*given, **options):
    return np.mean([cover.objective for cover in covers(SPARSE[0], *given, **options)])


def faint_groups_kept_whole():
    G = nx.planted_partition_graph(3, 20, 0.3, 0.03, seed=1)
    return np.mean([len(cover) == 3 for cover in covers(G, seeds=20)])


def javert_placed():
    found = covers(MISERABLES, seeds=10)
    return np.mean(["Javert" not in cover.outliers for cover in found])


# For each part, a score, and by how much it must fall when the part is off.
SCORES = {
    "partition": (lambda: f1(chain_of_small_bipartite_graphs()), 0.1),
    "spectrum": (lambda: f1(planted(1000, 2, 0, 0, mixing=0.3, average_degree=5)), 0.1),
    "spectral start": (lambda: f1(heavy_tailed(6000, 3, 0.3, 8)), 0.05),
    "seeds": (lambda: f1(planted(1000, 100, 2, 0, average_degree=20)), 0.01),
    "pruning": (lambda: f1(SPARSE), 0.05),
    "second start": (lambda: f1(SPARSE), 0.002),
    "splits": (lambda: exact(cliques(*blocks(*[4] * 1000), chained=True)), 1),
    "nesting": (lambda: -most_nested(), 0.5),
    "overlap cost": (lambda: -np.mean([c.alpha for c in covers(nested(0.5, 0.05)[0])]), 0.01),
    "community cost": (faint_groups_kept_whole, 0.2),
    "outlier floor": (lambda: f1(SPARSE), 0.003),
    "chance members": (strays_found, 0.2),
    "hub evidence": (javert_placed, 0.1),
    "heavy tail": (lambda: f1(SPARSE), 0.005),
    "few nodes": (lambda: exact(windmill(2, 4)), 1),
    "dense core": (lambda: f1(cliques(*blocks(100, 5))), 0.1),
    "linked to all": (lambda: exact(windmill(20, 4)), 1),
    "split at hubs": (lambda: exact(windmill(10, 3)), 1),
    "lift": (lambda: f1(told_by_weights()), 0.01),
    "averaging": (lambda: f1(SPARSE), 0.005),
    "NEO step": (lambda: -mean_cut(init="multilevel"), 0.01),
    "LRSDP": (lambda: -mean_cut(60, 0.2, 0.05, guided=True), 0.005),
    "confinement": (lambda: f1(SPARSE), 0.005),
}


def test_every_part_has_a_score():
    # Calm nodes save time: see test_sweeps_pass_over_settled_nodes_but_return_to_them.
    assert {*SCORES, "calm nodes"} == set(PARTS)


@pytest.mark.parametrize("part", SCORES)
def test_a_score_falls_without_the_part(part):
    score, least_fall = SCORES[part]
    with_part = float(score())
    with without(part):
        off = float(score())
    assert with_part - off >= least_fall
