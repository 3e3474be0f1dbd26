"""The chance that a rewired graph has so many edges inside a set of nodes.

The null model is a simple graph, drawn evenly from those with the same degrees. Pairing the ends of
edges at random would be easier to count, but it links two hubs many times over, and beside that a
community with hubs looks ordinary.

The graphs are counted by maximum entropy (Barvinok and Hartigan 2013). Link each pair i, j with the
log-odds θ_i + θ_j, and choose θ so that the expected degrees are the real ones. All graphs with
those degrees are then equally likely, so their number is exp(entropy) · P(those degrees). A bonus
on the log-odds of the set's own pairs bounds in the same way the number of graphs that also have
its inner edges. The chance is the ratio of the two numbers.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit

from nx_neo._core.graph import renumber
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import even_blocks
from nx_neo._core.typing import Floats, Mask

# Nodes share one θ if their degrees differ by less than a factor of two, and by less than this
# share of the nodes. With wider classes, mere differences of degree stand out in a dense graph.
_CLASS_WIDTH = 1 / 32
_TOLERANCE = 1e-3  # of an entropy, and so about the relative error of a chance
_MOST_STEPS = 200  # of Newton's method, which takes a few dozen where some links are certain
_BLOCK = 256  # sets that are fitted together, which bounds memory and the wait for Ctrl-C


def log_chance(members: sparse.csr_array, inside: Floats, degree: Floats) -> Floats:
    """Return for each row of `members` the log of its chance of `inside` or more inner edges."""
    n = len(degree)
    step = np.floor(np.log2(degree) + degree / n / _CLASS_WIDTH)
    classes = Memberships.from_labels(*renumber(step.astype(np.int64))).matrix()
    ends_by_class = classes.multiply(degree[:, None]).tocsr()

    def by_class(sets: sparse.csr_array, table: sparse.csr_array) -> Floats:
        """Add up the rows of each set's members, and beside that those of the other nodes."""
        within = (sets @ table).toarray()
        return np.hstack([within, table.sum(axis=0) - within])

    chances = np.zeros(len(inside))
    for start, stop in even_blocks(len(inside), _BLOCK):
        sets = members[start:stop]
        count, ends = by_class(sets, classes), by_class(sets, ends_by_class)
        free = _log_count(count, ends, None)[0]
        bound, bonus = _log_count(count, ends, inside[start:stop])
        chances[start:stop] = np.where(bonus > 0, np.minimum(bound - free, 0), 0)
    return chances


def _log_count(count: Floats, ends: Floats, inside: Floats | None) -> tuple[Floats, Floats]:
    """Return for each set the log of the number of graphs, and the bonus of its own pairs.

    A class has `count` nodes, whose degrees add up to `ends`. The first half of the classes are
    the set's, and have `inside` edges among them if that is given.
    """
    width = count.shape[1]
    own = (np.arange(width) < width // 2) & (inside is not None)
    pairs = count[:, :, None] * (count[:, None, :] - np.eye(width))
    wanted = np.column_stack([ends, np.zeros(len(ends)) if inside is None else inside])
    start = _chung_lu(count, ends, own, wanted[:, -1])
    parameters = _fitted(start, pairs, own, wanted)
    odds = _log_odds(parameters, own)
    entropy = (pairs * np.logaddexp(0, odds)).sum((1, 2)) / 2 - (parameters * wanted).sum(1)
    variance = (pairs * expit(odds) * expit(-odds)).sum(2) / np.maximum(count, 1)
    # A degree is about normal, and the 1 makes it certain to be its mean when it cannot vary.
    return entropy - (count * np.log(1 + 2 * np.pi * variance)).sum(1) / 2, parameters[:, -1]


def _chung_lu(count: Floats, ends: Floats, own: Mask, inside: Floats) -> Floats:
    """Return the θ and the bonus that would fit if no link were likely. Newton starts there."""
    volume, rest = ends @ own, ends @ ~own
    cut = volume - 2 * inside
    # The odds of a pair within the set, across its border and outside, over its degrees' product.
    within = np.log((2 * inside + 1) / (volume + 1) ** 2)
    across = np.log((cut + 1) / (volume + 1) / (rest + 1))
    outside = np.log((rest - cut + 1) / (rest + 1) ** 2)
    shift = np.where(own, (across - outside / 2)[:, None], outside[:, None] / 2)
    theta = np.log(np.maximum(ends, 1) / np.maximum(count, 1)) + shift
    return np.column_stack([theta, within + outside - 2 * across])


def _fitted(parameters: Floats, pairs: Floats, own: Mask, wanted: Floats) -> Floats:
    """Move the parameters, in place, until the expected ends and inner edges are those `wanted`."""
    active, diagonal = np.arange(len(pairs)), np.arange(len(own) + 1)
    for _ in range(_MOST_STEPS):
        chance = expit(_log_odds(parameters[active], own))
        links = pairs[active] * chance
        variance = links * (1 - chance)
        gap = wanted[active] - np.column_stack([links.sum(2), links @ own @ own / 2])
        hessian = np.zeros((len(active), len(diagonal), len(diagonal)))
        hessian[:, :-1, :-1] = variance
        hessian[:, -1, :-1] = hessian[:, :-1, -1] = inner = variance @ own * own
        own_variance = np.column_stack([variance.sum(2), inner.sum(1) / 2])
        # The last terms keep the matrix regular where a class is empty or its links are certain.
        hessian[:, diagonal, diagonal] += own_variance * (1 + 1e-10) + 1e-8
        step = np.linalg.solve(hessian, gap[:, :, None])[:, :, 0]
        # A step that is shortened like this cannot overshoot (Bach 2010).
        reach = np.max(abs(_log_odds(step, own)) * (pairs[active] > 0), (1, 2), initial=1e-9)
        parameters[active] += step * (np.log1p(reach) / reach)[:, None]
        active = active[(step * gap).sum(1) > _TOLERANCE]
        if not len(active):
            break
    return parameters


def _log_odds(parameters: Floats, own: Mask) -> Floats:
    theta, bonus = parameters[:, :-1], parameters[:, -1:, None]
    return np.asarray(theta[:, :, None] + theta[:, None, :] + bonus * np.outer(own, own))
