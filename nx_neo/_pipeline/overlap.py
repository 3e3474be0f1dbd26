"""The search for communities that overlap too much for any partition to show them."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._model.model import Model
from nx_neo._model.plain import edge_density
from nx_neo._model.search import search
from nx_neo._tree.default import branch_values, most_valuable
from nx_neo._tree.tree import Tree

CLIQUE_TIE = 0.8  # of a member's links: so many does a node need, to join one of the first seeds
# Shared members blur the border even of a clique, so in the tree a community's value is raised by
# this factor times its edge density. With none, rings of overlapping cliques are united, and at 3
# the patches of some neighbour graphs are not.
DENSITY_BONUS = 1.5
# The share of the volume that the tree must leave alone. It is 0.8 or more on planted covers and
# co-authorship, and mostly below 0.5 on neighbour graphs and citations.
STANDING = 0.7
# The most that clustering may differ from edge density p, in units of p(1 − p), in a community that
# is random inside. Planted groups measure below 0.1, and patches of a continuum above 0.4.
RANDOM_INSIDE = 0.15
_SAMPLED_MEMBERS = 2000  # they give the clustering to within about 1%


def search_overlap(
    graph: Graph, parts: Memberships, rng: np.random.Generator, workers: Workers
) -> tuple[Model, float]:
    """Search from near cliques or from the small `parts`; return the model and its evidence."""
    model = Model(graph, rng, workers)
    cliques = model.find_seeds(CLIQUE_TIE)
    from_parts, evidence = model.restart(parts), model.restart(cliques)
    if evidence < max(from_parts, model.without_communities):
        evidence = model.restart(parts)
    search(model, evidence)
    model.sweep(sampling=False, may_quit=True)
    model.refit()
    return model, model.evaluate() + model.prune()


def overlap_stands(
    graph: Graph, cover: Memberships, rng: np.random.Generator, workers: Workers
) -> bool:
    """Tell whether these are communities, and not mere patches of larger ones.

    The model finds patches in anything with many triangles. Communities are those that the tree
    does not unite, or that are random inside.
    """
    cover = cover.keeping(cover.sizes > 2)
    if cover.k < 2:
        return False
    density = edge_density(graph, cover, workers)
    tree = Tree.agglomerate(graph.of_communities(cover, workers))
    values = branch_values(tree)
    values[: cover.k] *= 1 + DENSITY_BONUS * density
    alone = tree.highest(most_valuable(tree, values))[: cover.k] < cover.k
    if np.average(alone, weights=tree.volume[: cover.k]) > STANDING:
        return True

    inside = graph.induced(cover, workers).matrix().sign()
    members = rng.permutation(cover.total)[:_SAMPLED_MEMBERS]
    rows, degree = inside[members], np.diff(inside.indptr)[members]
    wedges = degree * (degree - 1.0) + 1e-9
    clustering = (rows @ inside).multiply(rows).sum() / wedges.sum()
    chance = np.average(np.repeat(density, cover.sizes)[members], weights=wedges)
    return bool(abs(clustering - chance) < RANDOM_INSIDE * chance * (1 - chance))
