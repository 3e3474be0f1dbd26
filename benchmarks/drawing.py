"""Time the pictures of a planted cover, and of one ten times its size. Print a Markdown table.

    python benchmarks/drawing.py [--communities 2000]

There are ten nodes and fifty edges for each community, and half as many memberships again as nodes.
A picture's time includes rendering it as a PNG.
"""

import argparse
import io
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
from common import print_setup, print_table, timed

import nx_neo
from nx_neo.generators import _planted_cover_matrix


def render(draw: Callable[..., Any], *args: Any, **options: Any) -> None:
    """Draw into a new figure, and save it to memory."""
    draw(*args, **options).figure.savefig(io.BytesIO(), format="png")
    plt.close()


JOBS: dict[str, Callable[..., object]] = {
    "`draw_overview`": partial(render, nx_neo.draw_overview),
    "`draw_communities`, `focus=0`": partial(render, nx_neo.draw_communities, focus=0),
    "`community_layout`": nx_neo.community_layout,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--communities", type=int, default=2000, help="of the smaller cover")
    least = parser.parse_args().communities
    plt.switch_backend("agg")
    print_setup()
    small, large = (
        _planted_cover_matrix(10 * k, k, 0.5, 0.02, mixing=0.1, average_degree=10, seed=0)
        for k in (least, 10 * least)
    )
    times = {name: (timed(job, *small)[1], timed(job, *large)[1]) for name, job in JOBS.items()}
    print_table(
        "Seconds, by the number of communities.",
        ["Call", f"{least:,}", f"{10 * least:,}", "Ratio"],
        ([name, *pair, pair[1] / pair[0]] for name, pair in times.items()),
    )
