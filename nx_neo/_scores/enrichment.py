"""The hypergeometric test of each value in each community."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse, stats


def enrichment_table(
    membership: sparse.csr_array, tags: sparse.csr_array, values: Sequence[Hashable]
) -> pd.DataFrame:
    """Test matrices of nodes by communities and by `values`. List the pairs that share a node."""
    n, sizes, totals = tags.shape[0], membership.sum(axis=0), tags.sum(axis=0)
    met = (membership.T @ tags).tocoo()
    size, total = sizes[met.row], totals[met.col]
    cases, case = np.unique([met.data, total, size], axis=1, return_inverse=True)  # few differ
    p = stats.hypergeom.sf(cases[0] - 1, n, cases[1], cases[2])[case.ravel()].clip(0, 1)
    # The pairs that are not listed have a p-value of 1, so they count only by their number.
    tests = int(np.count_nonzero(sizes)) * len(values)
    corrected = np.minimum(stats.false_discovery_control(p) * tests / max(len(p), 1), 1)
    columns = {
        "community": met.row.astype(np.int64),
        "value": np.fromiter(values, object)[met.col],
        "count": met.data,
        "expected": size * total / n,
        "p_value": corrected,
    }
    order = np.lexsort((met.col, -met.data, p, met.row))
    return pd.DataFrame({name: column[order] for name, column in columns.items()})
