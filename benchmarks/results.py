"""Time what can be done with a planted cover, and with one ten times its size. Print a table.

    python benchmarks/results.py [--communities 2000] [--write]

The networkx graph has ten nodes and fifty edges for each community, and half as many memberships
again as nodes. A picture's time includes rendering it as a PNG.
"""

import argparse
import gc
import io
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
from common import print_setup, print_table

import nx_neo


def render(ax: plt.Axes) -> None:
    """Save a picture to memory."""
    ax.figure.savefig(io.BytesIO(), format="png")
    plt.close()


def measure(k: int, path: Path) -> dict[str, float]:
    """Return the CPU seconds of each call on `k` communities, as the better of two runs."""
    G = nx_neo.planted_cover_graph(10 * k, k, 0.5, seed=0)
    cover = nx_neo.Cover(G.graph["communities"], G)
    other = nx_neo.Cover([sorted(community)[1:] for community in cover])
    tracked = nx_neo.track_communities([cover, other] * 10)
    jobs: dict[str, Callable[[], object]] = {
        "For scale: `G.copy()`": G.copy,
        "`save` and `load`": lambda: (cover.save(path), nx_neo.Cover.load(path)),
        "`quality.significance`": lambda: nx_neo.quality.significance(G, cover),
        "`summary`": lambda: cover.summary(G),
        "`match_communities`": lambda: nx_neo.match_communities(cover, other),
        "`track_communities`, 20 covers": lambda: nx_neo.track_communities([cover, other] * 10),
        "`draw_flow` of those": lambda: render(nx_neo.draw_flow(tracked)),
        "`set_community_attributes`": lambda: nx_neo.set_community_attributes(
            G, cover, overwrite=True
        ),
        "`community_graph`": lambda: nx_neo.community_graph(G, cover),
        "`draw_overview`": lambda: render(nx_neo.draw_overview(G, cover)),
        "`draw_communities`, `focus=0`": lambda: render(nx_neo.draw_communities(G, cover, focus=0)),
        "`community_layout`": lambda: nx_neo.community_layout(G, cover),
    }
    return {
        name: min(timeit.repeat(job, gc.enable, time.process_time, repeat=2, number=1))
        for name, job in jobs.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--communities", type=int, default=2000, help="of the smaller cover")
    parser.add_argument("--write", action="store_true", help="put the table in docs/benchmarks.md")
    args = parser.parse_args()
    least = args.communities
    plt.switch_backend("agg")
    print_setup()
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(k, Path(folder, "cover.json")) for k in (least, 10 * least))
    print_table(
        "CPU seconds, by the number of communities.",
        ["Call", f"{least:,}", f"{10 * least:,}", "Ratio"],
        ([name, small[name], large[name], f"{large[name] / small[name]:.0f}"] for name in small),
        "results" if args.write else None,
    )
