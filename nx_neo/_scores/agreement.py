"""What two covers share. Each cover is a 0/1 matrix of nodes by communities."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import entr

from nx_neo._core.memberships import Memberships, first_equal_rows
from nx_neo._core.typing import Floats, Offsets
from nx_neo._scores._pairs import count_pairs
from nx_neo._scores.partners import best_partners


def best_f1(cover: sparse.csr_array, other: sparse.csr_array) -> Floats:
    """Return each community's highest F1 against a community of `other`."""
    return best_partners(cover, other, lambda shared, a, b: 2 * shared / (a + b)).score


def two_sided_f1(cover: sparse.csr_array, other: sparse.csr_array) -> float:
    """Return the mean of each cover's mean `best_f1` against the other."""
    return float(best_f1(cover, other).mean() + best_f1(other, cover).mean()) / 2


def entropies(cover: sparse.csr_array) -> Floats:
    """Return the entropy of each community, as a yes-or-no question about a random node."""
    return _entropy(cover.sum(axis=0), cover.shape[0])


def best_information(cover: sparse.csr_array, other: sparse.csr_array) -> Floats:
    """Return the most that any one community of `other` tells about each community."""
    n = cover.shape[0]
    sizes, other_sizes = cover.sum(axis=0), other.sum(axis=0)
    # Only if one holds over half of the nodes can a pair tell more by sharing fewer, or none.
    small, other_small = sizes <= n / 2, other_sizes <= n / 2
    best = np.zeros(len(sizes))
    best[small] = best_partners(
        cover[:, small], other[:, other_small], partial(_information, n=n)
    ).score
    for i in np.flatnonzero(~small):
        best[i] = _information(_shared_with(cover, i, other), sizes[i], other_sizes, n).max()
    for j in np.flatnonzero(~other_small):
        told = _information(_shared_with(other, j, cover), sizes, other_sizes[j], n)
        best = np.maximum(best, told)
    return best


def _shared_with(cover: sparse.csr_array, j: np.intp, other: sparse.csr_array) -> Floats:
    """Count the nodes that community j of `cover` shares with each community of `other`."""
    shared: Floats = other.T @ cover[:, [j]].toarray().ravel()
    return shared


def _entropy(sizes: Floats, n: int) -> Floats:
    entropy: Floats = entr(sizes / n) + entr((n - sizes) / n)
    return entropy


def _information(shared: Floats, size: Floats, other_size: Floats, n: int) -> Floats:
    """Return the mutual information of two sets, or 0 if one is more like the other's rest."""
    alike = entr(shared / n) + entr((n - size - other_size + shared) / n)
    unlike = entr((size - shared) / n) + entr((other_size - shared) / n)
    information = _entropy(size, n) + _entropy(other_size, n) - alike - unlike
    return np.where(alike > unlike, information, 0)


def pair_counts(cover: sparse.csr_array) -> list[int]:
    """Return how many pairs of nodes are together in no community, in one, in two and so on."""
    n = cover.shape[0]
    counts = _pair_table(cover, cover.shape[1]).sum(axis=1)
    counts[0] = n * (n - 1) // 2 - counts.sum()
    return [int(count) for count in counts]


def pairs_together_in_both(cover: sparse.csr_array, other: sparse.csr_array) -> tuple[int, int]:
    """Return how many pairs are together in both covers, and how many of them equally often."""
    # Only the cover with fewer pairs is walked; its pairs are looked up in the other.
    covers = sorted((cover, other), key=lambda side: np.square(side.sum(axis=0)).sum())
    table = _pair_table(sparse.hstack(covers, format="csr"), covers[0].shape[1])
    _, equally, unequally = table.sum(axis=0).tolist()
    return equally + unequally, equally


def _pair_table(cover: sparse.csr_array, listed: int) -> Offsets:
    """Run `count_pairs` on all nodes, taking those with the same memberships as one."""
    cover = cover.sorted_indices()
    # One node stands for each set of memberships, and `twins` counts the nodes that have that set.
    examples, twins = np.unique(first_equal_rows(cover.indptr, cover.indices), return_counts=True)
    return count_pairs(Memberships.from_matrix(cover[examples]), listed, twins.astype(np.int64))
