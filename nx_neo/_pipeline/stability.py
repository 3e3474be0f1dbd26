"""Whether communities are found again after some edges are dropped."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import MIN_SIZE
from nx_neo._core.threads import Workers, usable_cpus
from nx_neo._core.typing import Floats
from nx_neo._pipeline.draft import find_communities
from nx_neo._pipeline.job import Job
from nx_neo._pipeline.scale import with_number
from nx_neo._scores.agreement import best_f1

DROPPED = 0.1  # the share of the edges that each run goes without


def stabilities(
    graph: Graph, given: sparse.csr_array, runs: int, rng: np.random.Generator
) -> Floats:
    """Return the stability of each community. `given` is a 0/1 matrix of nodes by communities."""
    covered = graph.degree[given.sum(axis=1) > 0].sum()
    if not covered:
        return np.zeros(given.shape[1])
    # So many communities like the given ones would fill the graph.
    k = np.count_nonzero(graph.degree @ given) * graph.degree.sum() / covered
    k, rngs = round(min(k, max(graph.n / MIN_SIZE, given.shape[1]))), rng.spawn(runs)

    def run(number: int, workers: Workers) -> Floats:
        return _best_jaccard(_thinned(graph, rngs[number]), given, k, rngs[number], workers)

    with Workers(usable_cpus()) as workers:
        return np.asarray(np.mean(workers.map_runs(run, runs), axis=0))


def _thinned(graph: Graph, rng: np.random.Generator) -> sparse.csr_array:
    """Return the adjacency matrix without self-loops, and without some edges."""
    upper = sparse.triu(graph.matrix(), 1, format="csr")
    upper.data[rng.permutation(upper.nnz)[: round(DROPPED * upper.nnz)]] = 0
    return sparse.csr_array(upper + upper.T)


def _best_jaccard(
    A: sparse.csr_array, given: sparse.csr_array, k: int, rng: np.random.Generator, workers: Workers
) -> Floats:
    """Match each given community with those of `A`, at its default scale and with `k` of them."""
    if not A.nnz:
        return np.zeros(given.shape[1])
    with Job.of_derived(A, rng) as job:
        job = replace(job, workers=workers)
        default = find_communities(job)
        found = default.cover.memberships
        if (k := min(k, job.graph.n)) != found.k:
            found = found.beside(with_number(job, default, k).memberships)
    f1 = best_f1(given[~job.isolated], found.matrix())
    return f1 / (2 - f1)  # the Jaccard similarity of the same pair
