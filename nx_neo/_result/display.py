"""A cover at a glance, as a line of text and as HTML for notebooks."""

import html

import numpy as np

from nx_neo._core.text import printable
from nx_neo._result.record import Record
from nx_neo._scores.leaders import TOP_MEMBERS, rank_members

_SHOWN_COMMUNITIES = 10


def headline(record: Record) -> str:
    """Count the communities, nodes, shared nodes and outliers."""
    pairs = record.memberships
    outliers = int(np.count_nonzero(pairs.counts == 0))
    return (
        f"{pairs.k:,} {'community' if pairs.k == 1 else 'communities'} of "
        f"{pairs.n:,} node{'s' * (pairs.n != 1)}, {np.count_nonzero(pairs.counts > 1):,} shared, "
        f"{outliers:,} outlier{'s' * (outliers != 1)}"
        + (f", objective {record.history[-1]:.4g}" if record.history else "")
    )


def as_html(record: Record) -> str:
    """Return the headline over a table of the first communities.

    Where degrees are known, members are ranked as in `summary`, from their edge weight into
    each community. Strength alone would put a node with a single edge first.
    """
    pairs, rank, degree = record.memberships, record.strength, record.degree
    kind = "first" if rank is None else "strongest"
    if rank is not None and degree is not None:
        # Fewer digits keep equal weights equal after the round trip through a share.
        kind, rank = "top", (rank * degree[pairs.points] / (degree.max() or 1)).astype(np.float32)
    ranks = pairs.matrix(rank).tocsc()
    leaders = rank_members(ranks.T, ranks.data, TOP_MEMBERS) if kind == "top" else None
    rows = []
    for community in range(min(pairs.k, _SHOWN_COMMUNITIES)):
        members = record.members(community)
        order = np.argsort(-ranks[:, [community]].data, kind="stable")
        top = np.array(leaders[community], np.int64) if leaders else members[order[:TOP_MEMBERS]]
        names = ", ".join(map(printable, record.named(top)))
        cells = community, len(members), (pairs.counts[members] > 1).sum(), html.escape(names)
        rows.append("".join(f"<td>{cell}</td>" for cell in cells))
    if pairs.k > _SHOWN_COMMUNITIES:
        rows.append(f'<td colspan="4">and {pairs.k - _SHOWN_COMMUNITIES:,} more</td>')
    return (
        # The classes keep MathJax from reading a name with $ signs as a formula.
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><b>Cover</b>: {headline(record)}; alpha {record.alpha:.4g}, beta {record.beta:.4g}</p>"
        "<table><tr><th>community</th><th>size</th><th>shared</th>"
        f"<th>{kind} members</th>"
        f"</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table></div>"
    )
