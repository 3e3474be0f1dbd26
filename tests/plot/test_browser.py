"""The page of `explore` in Chromium. With its path in NX_NEO_BROWSER, no test is skipped."""

import os
import shutil
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from browser import LABELS, MODEL, PIXEL, Reader
from pictures import caves

from nx_neo import Cover, explore

G = nx.Graph(["ab", "ac", "ad", "bc", "bd", "cd", "de", "df", "ef", "fg", "gh", "hi", "gi", "iz"])
G.add_node("d", town="Digne")
FINE = [set("abcd"), set("def"), set("ghi")]
LEVELS = [Cover([set("abcdef"), set("ghi")], G), Cover(FINE, G)]


@pytest.fixture(scope="module")
def chromium():
    path = os.environ.get("NX_NEO_BROWSER")
    if not path:
        pytest.importorskip("playwright")
        path = shutil.which("chromium") or pytest.skip("needs chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def read(chromium, tmp_path):
    """Open pages offline, and fail on any error, dialog or request for another file."""
    tab, trouble = chromium.new_page(offline=True), []
    tab.on("pageerror", trouble.append)
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("console", lambda line: line.type == "error" and trouble.append(line.text))
    file = tmp_path / "page.html"
    own = file.as_uri(), "blob:", "data:"
    tab.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))

    def open_page(page, *, in_notebook=False):
        page.save(file)
        if in_notebook:
            file.write_text(f"<meta charset=utf-8>{page._repr_html_()}", encoding="utf-8")
        tab.goto(file.as_uri())
        return Reader(tab, tab.frames[-1])

    yield open_page
    tab.close()
    assert trouble == []


def test_negative_edges_are_dashed_in_every_view(read):
    H = nx.Graph(["ab", "ac", "de"])
    H.add_edges_from(["bc", "bd"], weight=-1)
    reader = read(explore(H, [set("abc"), set("de")]))
    assert reader.column("lines", "line_dash") == ["dashed"]
    assert "Dashed red lines are negative." in reader.text("caption")
    reader.click("#0")
    assert reader.rows() == [["a", "1.00", "1"], ["b", "0.67", "1"], ["c", "0.50", "1"]]
    assert sorted(reader.column("lines", "line_dash")) == ["dashed", "solid", "solid"]
    reader.click("b (")
    assert sorted(reader.column("lines", "line_dash")) == ["dashed"] * 2 + ["solid"] * 2


def test_clicks_go_down_to_the_members_and_back(read):
    reader = read(explore(G, LEVELS, title="Letters"))
    assert reader.text("heading") == "Letters"
    assert [row[:2] for row in reader.rows()] == [
        ["#0.0: d, a", "6"],
        ["#0.1: g, h", "3"],
        ["outliers", "1"],
    ]
    reader.click("#0.0")
    assert reader.column("labels", "text") == ["d, a", "e, f"]
    assert reader.tooltip("#1.1").splitlines() == [
        "#1.1: e, f",
        "3 members",
        f"conductance {nx.conductance(G, FINE[1]):.2f}",
        "leading members: e, f, d",
    ]
    reader.click("#1.1")
    assert reader.text("heading") == "#0.0 › #1.1: e, f"
    assert reader.rows() == [["d", "0.40", "2"], ["e", "1.00", "1"], ["f", "0.67", "1"]]
    assert len(set(reader.column("slices", "fill_color"))) == 2
    assert len(reader.column("lines", "x0")) == 3
    reader.click("#1.0")  # the community that the pie is shared with
    assert [row[0] for row in reader.rows()] == list("abcd")
    for heading in "#0.0 › #1.1: e, f", "#0.0: d, a", "Letters":
        reader.press("Back")
        assert reader.text("heading") == heading
    assert reader.frame.get_by_role("button", name="Back").is_disabled()
    reader.click("#0.1")  # whose only child is no step of its own
    assert [row[0] for row in reader.rows()] == list("ghi")


def test_search_shows_all_communities_of_a_node(read):
    class Judged(Cover):
        confidence = property(lambda self: (self.membership * np.array([0.9, 0.6, 0.3])).tocsr())

    H, cover = G.copy(), Judged(FINE, list(G)[::-1])
    H.add_edge("f", "g", weight=50)
    reader = read(explore(H, cover, names=["left", "middle", "right"], attributes=["town"]))
    assert reader.text("caption").endswith("The widest: edges only, of weight 50.")
    reader.search("D")
    assert reader.rows() == [["#0: left", "0.60", "0.90"], ["#1: middle", "0.40", "0.60"]]
    assert len(reader.column("regions", "x")) == 2
    assert reader.tooltip("d (").splitlines() == [
        "d (5 neighbours)",
        "town: Digne",
        "#0: left – strength 0.60, confidence 0.90",
        "#1: middle – strength 0.40, confidence 0.60",
    ]
    reader.click("f (")
    assert reader.text("heading") == "f"
    reader.search("nobody")
    assert reader.text("caption") == "No node is called “nobody”."
    reader.press("Overview")
    reader.click_row("outliers")
    reader.click_row("z")
    assert reader.text("caption").startswith("In no community, with 1 neighbour.")


def test_a_click_inside_a_ring_opens_the_disc_under_the_pointer(read):
    reader = read(explore(G, LEVELS))
    reader.point_at("#1.1")
    reader.frame.locator(".bk-tooltip-content", has_text="#1.1").wait_for()
    assert reader.frame.locator(".bk-tooltip-content", has_text="#0.0").count() == 0
    reader.click("#1.1")
    assert reader.text("heading").startswith("#0.0 › #1.1")
    assert [row[0] for row in reader.rows()] == list("def")


def test_a_label_is_shown_and_both_it_and_the_node_are_found(read):
    H = nx.path_graph(["FRA", "LHR", "LGW", "XXX", "NAN", "ODD"])
    cities = ["Frankfurt", "London", "London", None, np.nan, "<b>Fraserburgh</b>"]
    nx.set_node_attributes(H, dict(zip(H, cities, strict=True)), "city")
    reader = read(explore(H, [H], label="city"))
    assert reader.rows()[0][0] == "#0: London (LHR), London (LGW)"
    for typed, heading in [
        ("frankf", "Frankfurt"),
        ("LGW", "London (LGW)"),
        ("FRA", "Frankfurt"),
        ("xxx", "XXX"),
        ("nan", "NAN"),
        ("Fraser", "<b>Fraserburgh</b>"),
    ]:
        reader.search(typed)
        assert reader.text("heading") == heading
    assert reader.tooltip("Frankfurt").splitlines()[:2] == ["Frankfurt (1 neighbour)", "FRA"]
    assert reader.frame.locator("b").count() == 0


def test_a_search_for_its_number_opens_a_community(read):
    H, communities = caves(40, 3)
    H.add_nodes_from(["#3d", "#7"])
    reader = read(explore(H, communities))
    reader.search("#3")
    assert reader.text("heading").startswith("#3: ")
    assert sorted(int(row[0]) for row in reader.rows()) == sorted(communities[3])
    reader.search("#7")  # a hashtag, which the table could not lead to as easily
    assert reader.text("heading") == "#7"
    reader = read(explore(G, LEVELS))
    reader.search("#1.2")
    assert [row[0] for row in reader.rows()] == list("ghi")
    reader.search("#2")
    assert reader.text("caption") == "No community here is “#2”. The first is #0.0."


def test_a_subgraph_shows_the_communities_that_it_holds(read):
    H = nx.complete_graph(10)
    elsewhere = [{v, (v, 1), (v, 2), (v, 3)} for v in range(10)]
    H.add_edges_from((v, (v, i)) for v in range(10) for i in (1, 2, 3))
    H.add_edges_from([(0, "guest"), (0, "outlier")])
    communities = [set(range(10)), {0, 1, (0, 1)}, *elsewhere, {"guest", (5, 1), (6, 1)}]
    reader = read(explore(H.subgraph([*range(10), "guest", "outlier"]), communities))
    rows = [(row[0].split(":")[0], row[1]) for row in reader.rows()]
    assert rows == [("#0", "10"), ("#1", "2"), ("#12", "1"), ("outliers", "1")]
    assert "mostly outside this graph are left out: 10." in reader.text("caption")
    assert reader.tooltip("#1:").splitlines()[1] == "2 of 3 members"


def test_a_subgraph_keeps_the_parents_of_what_it_holds(read):
    H = nx.path_graph(12)
    coarse = Cover([range(4), range(2, 12)], H)
    fine = Cover([range(4), range(2, 5), range(3, 12)], H)
    reader = read(explore(H.subgraph(range(4)), [coarse, fine]))
    tags = [tip.split(":")[0] for tip in reader.column("discs", "tip")]
    assert tags == ["#0.0", "#1.0", "#0.1", "#1.1"]


def test_a_hub_names_one_community_and_heads_the_members_of_all(read):
    H = nx.windmill_graph(3, 4)
    reader = read(explore(H, [{0, 1, 2, 3}, {0, 4, 5, 6}, {0, 7, 8, 9}]))
    assert [row[0] for row in reader.rows()] == ["#0: 0, 1", "#1: 4, 5", "#2: 7, 8"]
    reader.click("#2")
    assert reader.rows()[0][0] == "0"


@pytest.mark.parametrize(("k", "nested"), [(12, False), (60, False), (60, True)])
def test_labels_in_the_overview_cover_no_other_disc(read, k, nested):
    H, fine = caves(k, 4)
    nx.set_node_attributes(H, {v: f"Wilhelmina {v}" for v in H}, "name")
    coarse = [set().union(*fine[j : j + 4]) for j in range(0, k, 4)]
    given = [Cover(coarse, H), Cover(fine, H)] if nested else fine
    reader = read(explore(H, given, label="name"))
    x, y, radius = (np.array(reader.column("discs", field)) for field in ("x", "y", "radius"))
    centers = np.array([reader.frame.evaluate(PIXEL, list(at)) for at in zip(x, y, strict=True)])
    scale = np.ptp(centers[:, 0]) / np.ptp(x)
    boxes = np.array(reader.frame.evaluate(LABELS))
    assert len(boxes) >= 12
    owners = zip(*(reader.column("labels", axis) for axis in "xy"), strict=True)
    for box, owner in zip(boxes, owners, strict=True):
        distance = np.hypot(*(np.clip(centers, box[:2], box[2:]) - centers).T)
        own = list(zip(x, y, strict=True)).index(owner)
        assert set(np.flatnonzero(distance < scale * radius)) <= {own}


def test_a_sorted_table_opens_the_row_that_was_clicked(read):
    reader = read(explore(G, FINE))
    reader.frame.locator(".slick-header-column", has_text="conductance").click()
    assert reader.rows()[1][0] != "#1: e, f"
    reader.click_row("#1")
    assert reader.text("heading") == "#1: e, f"
    reader.click_row("f")
    assert reader.text("heading") == "f"


@pytest.mark.parametrize("in_notebook", [False, True])
def test_names_stay_text(read, in_notebook):
    name = "</script><b>x</b>"
    odd = "<img src=x onerror=alert(1)> $$a$$ @tip $x &amp; \"'<!--"
    H = nx.star_graph([name, odd, 1, "1", "\0\ud800"])
    H.add_node(name, **{name: odd})
    page = explore(H, [H], names=[name], attributes=[name], title=name + odd)
    reader = read(page, in_notebook=in_notebook)
    assert reader.frame.title() == name + odd
    assert reader.frame.get_by_text(name + odd, exact=True).last.is_visible()
    reader.click_row(name)
    assert [row[0] for row in reader.rows()] == [name, odd, "1", "1 (2)", r"\x00\ud800"]
    assert reader.tooltip(name).splitlines()[:2] == [f"{name} (4 neighbours)", f"{name}: {odd}"]
    reader.search("<img")
    assert reader.text("heading") == odd
    assert reader.frame.locator("b, img").count() == 0


def test_zooming_in_shows_more_names(read):
    reader = read(explore(nx.cycle_graph(900), [range(900)]))
    reader.click("#0")
    assert len(reader.column("labels", "text")) == 24
    reader.point_at("0 (")
    for _ in range(4):
        reader.tab.mouse.wheel(0, -300)
    reader.frame.wait_for_function(f"{MODEL}('labels').data.text.some(name => name > 100)")


def test_the_page_says_what_it_leaves_out(read):
    H = nx.compose(G, nx.empty_graph(3001))
    H.add_edges_from(combinations(range(1001), 2))
    reader = read(explore(H, FINE))
    reader.search("d")
    assert "Edges are left out" in reader.text("caption")
    assert reader.tooltip("d (").startswith("d (5 neighbours)")
    assert reader.column("lines", "x0") == []
    reader.press("Overview")
    reader.click_row("outliers")
    assert "Only the first 3,000 nodes" in reader.text("caption")
    assert len(reader.column("discs", "x")) == 3000


@pytest.mark.parametrize(
    ("graph", "communities", "members"),
    [
        (nx.empty_graph(1), [set(), {0}], ["0"]),
        (np.ones((3, 3)), [{0, 2}], ["0", "2"]),
        (nx.MultiDiGraph([(0, 1), (0, 1), (2, 1), (2, 2)]), [{0, 1}] * 2, ["0", "1"]),
        (G.subgraph("gh"), LEVELS, ["g", "h"]),
    ],
)
def test_degenerate_input_shows_its_members(read, graph, communities, members):
    reader = read(explore(graph, communities))
    reader.click("#")
    assert sorted(row[0] for row in reader.rows()) == members
