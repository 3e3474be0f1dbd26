"""What a notebook shows of a call and of its result."""

import sys
from xml.etree import ElementTree

import networkx as nx
import pytest

from nx_neo import neo_cover
from nx_neo._core.progress import Progress


def test_the_widget_follows_a_growing_total(monkeypatch):
    pytest.importorskip("ipywidgets")
    monkeypatch.setitem(sys.modules, "tqdm.auto", pytest.importorskip("tqdm.notebook"))
    with Progress(True, 2) as bar:
        widget = bar._bar.container.children[1]
        for done in range(1, 6):
            with bar.extra_phase("search"):
                pass
            bar._bar.refresh()
            assert (widget.value, widget.max) == (done, done + 2)


@pytest.mark.parametrize("weight", ["weight", None])
def test_the_display_ranks_members_as_the_summary_does(weight):
    G = nx.les_miserables_graph()
    cover = neo_cover(G, 6, 0.1, 0, weight=weight, seed=0)
    _, *rows = ElementTree.fromstring(cover._repr_html_()).iter("tr")
    leaders = cover.summary(G, weight=weight)["top_members"]
    assert [row[-1].text.split(", ") for row in rows] == leaders.tolist()
