"""New communities: small dense groups, too many of which do no harm."""

from functools import partial

import numpy as np
import scipy.sparse as sp

from nx_neo._core.threads import Workers
from nx_neo._model import constants
from nx_neo._model._seeds import grow_seeds, unexplained_rows
from nx_neo._model.model import Model, Singles


def add_seeds(
    model: Model,
    shares: Singles,
    tie: float,
    rng: np.random.Generator,
    workers: Workers,
) -> Model:
    """Add groups grown from triangles, along the edges whose background share is above a half."""
    edges, cover = model.edges, model.memberships
    parts = workers.map(partial(unexplained_rows, edges, shares), edges.blocks)
    lengths, indices = map(np.concatenate, zip(*parts, strict=True))
    order = rng.permutation(np.flatnonzero(lengths > 1))
    indptr = np.concatenate([[0], np.cumsum(lengths)])
    offsets, members = grow_seeds(indptr, indices, order, constants.LARGEST_SEED, tie)
    if not len(members):
        return model
    stubs = edges.degree / np.maximum(cover.counts + np.bincount(members, minlength=cover.n), 1)
    entries = stubs[members] * model.typical, members, offsets
    new = sp.csc_array(entries, shape=(cover.n, len(offsets) - 1)).tocsr()
    old = cover.matrix(stubs[cover.points] * model.cohesion[cover.clusters])
    return model.with_explained(sp.hstack([old, new], format="csr"), members)
