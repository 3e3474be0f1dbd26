import gzip
import os
import runpy
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import common
import methods
import model_ablation
import networkx as nx
import pytest
import quality
import rivals
import scoreboard
import workloads

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="quality.py needs fork")


def needs(*packages):
    missing = [name for name in packages if not find_spec(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {missing}, of the bench extra")


def cells(text):
    return [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("| ")]


def apart(script, *arguments):
    """Run a script in its own process, so that other tools' imports change nothing in this one."""
    command = [sys.executable, BENCHMARKS / script, *arguments]
    environment = {**os.environ, "PYTHONUTF8": "1"}
    return cells(subprocess.check_output(command, encoding="utf-8", env=environment))


@pytest.fixture
def data(tmp_path):
    """A data folder with two rings of cliques."""
    (tmp_path / "graphs").mkdir()
    for cliques in 10, 12:
        stem = tmp_path / "graphs" / f"ring-{cliques}"
        G = nx.relabel_nodes(nx.ring_of_cliques(cliques, 6), "v{}".format)
        nx.write_edgelist(G, f"{stem}.edges.gz", data=False)
        truth = [range(first, first + 6) for first in range(0, len(G), 6)] + [(0, 10)]
        with gzip.open(f"{stem}.cmty.gz", "wt") as file:
            file.writelines(" ".join(map("v{}".format, members)) + "\n" for members in truth)
    return tmp_path


@pytest.fixture
def page(tmp_path, monkeypatch):
    """A copy of the manual's page, for --write to change, and of the README and the scores."""
    record = tmp_path / "quality.csv"
    record.write_bytes(scoreboard.RECORD.read_bytes())
    monkeypatch.setattr(scoreboard, "RECORD", record)
    readme = tmp_path / "README.md"
    readme.write_bytes(common.README.read_bytes())
    monkeypatch.setattr(common, "README", readme)
    copy = tmp_path / "page.md"
    copy.write_bytes(common.PAGE.read_bytes())
    monkeypatch.setattr(common, "PAGE", copy)
    return copy


@pytest.fixture
def rows(data, page, monkeypatch, capsys):
    """Run a script on the data, and return the cells that it prints."""

    def rows(script, options):
        monkeypatch.setattr(sys, "argv", [script, str(data), *options.split()])
        runpy.run_path(str(BENCHMARKS / script), run_name="__main__")
        return cells(capsys.readouterr().out)

    return rows


def published(page, marker):
    return cells(page.read_text("utf-8").split(f"<!-- {marker} -->")[1].split("<!-- end -->")[0])


def test_a_table_replaces_only_its_own_place(page):
    page.write_text("A\n<!-- a -->\nold\n<!-- end -->\n<!-- b -->\nkept\n<!-- end -->\n")
    common.print_table("", ["x", "y"], [[1000, 0.5]], "a")
    assert page.read_text() == (
        "A\n<!-- a -->\n\n| x | y |\n|---|--:|\n| 1,000 | 0.500 |\n\n"
        "<!-- end -->\n<!-- b -->\nkept\n<!-- end -->\n"
    )
    with pytest.raises(SystemExit, match="no place for 'c'"):
        common.print_table("", ["x"], ([1 / 0] for _ in "x"), "c")


@forks
def test_quality_writes_what_it_measured_and_keeps_the_rest(rows, page, monkeypatch):
    families = {"Round": {"Rings": "ring-*", "Wheel": "wheel"}}
    monkeypatch.setattr(scoreboard, "FAMILIES", families)
    monkeypatch.setattr(scoreboard, "ROWS", families["Round"])
    monkeypatch.setattr(scoreboard, "COLUMNS", ("nx_neo", "Infomap", "Leiden", "LFM", "One"))
    monkeypatch.setattr(scoreboard, "OVERLAPPING", ("LFM",))
    old = "Rings (2),0.1,0.9,0.3", "Wheel,0.4,–,0.6"
    lines = [f"{measure},{row}" for measure in ("f1", "nmi") for row in old]
    scoreboard.RECORD.write_text("\n".join(["Measure,Graphs,nx_neo,Leiden,LFM", *lines]), "utf-8")
    _, f1, _, nmi = rows("quality.py", "--graphs ring-* --methods nx_neo One --write")
    one = f"{(2 / 11 + 2 / 13) / 2:.3f}"
    assert (f1, nmi) == (["Rings (2)", "**1.000**", one], ["Rings (2)", "**1.000**", "0.000"])
    assert scoreboard.RECORD.read_text("utf-8").splitlines() == [
        "Measure,Graphs,nx_neo,Infomap,Leiden,LFM,One",
        f"f1,Rings (2),1.000,not run,0.900,0.300,{one}",
        "f1,Wheel,0.400,not run,–,0.600,not run",
        "nmi,Rings (2),1.000,not run,0.900,0.300,0.000",
        "nmi,Wheel,0.400,not run,–,0.600,not run",
    ]
    assert published(page, "losses")[1:] == [["Wheel", "LFM +0.200", "LFM +0.200"]]
    assert published(common.README, "families")[1:] == [
        ["Round (3)", "**0.800**", "not run", "–", "0.400 (LFM)"]
    ]


def test_quality_writes_only_the_published_rows(rows, capsys):
    with pytest.raises(SystemExit):
        rows("quality.py", "--graphs ring-10 --write")
    assert "'ring-10' is no row or column" in capsys.readouterr().err


def test_old_scores_do_not_outlive_their_graphs():
    table = scoreboard.merged({"Cora": {"Leiden": 0.5}}, {"Cora (2)": {"nx_neo": 0.4}})
    assert list(table) == ["Cora (2)"]
    assert table["Cora (2)"]["Leiden"] == "not run"


def test_the_readme_and_the_losses_follow_from_the_record(page):
    files = page, common.README, scoreboard.RECORD
    before = [file.read_text("utf-8") for file in files]
    scoreboard.publish({"f1": {}, "nmi": {}})
    assert [file.read_text("utf-8") for file in files] == before


@forks
def test_quality_caches_only_the_peers_and_tells_slow_from_broken(rows, tmp_path, monkeypatch):
    options = f"--graphs ring-10 --limit 1 --cache {tmp_path} --methods nx_neo One"
    first = rows("quality.py", options)[1]
    monkeypatch.setitem(methods.METHODS, "nx_neo", lambda *_: 1 / 0)
    monkeypatch.setitem(methods.METHODS, "One", lambda *_: 1 / 0)
    monkeypatch.setitem(methods.METHODS, "Slow", lambda *_: any(iter(int, 1)))
    assert rows("quality.py", f"{options} Slow")[1] == ["ring-10", "error", f"**{first[2]}**", "–"]


def test_pairs_and_near_copies_are_not_scored():
    found = [range(19), {30, 31}, range(20), range(10), range(20), {30, 31, 32}]
    assert quality.distinct(found, 40) == [set(range(20)), set(range(10)), {30, 31, 32}]
    assert quality.distinct([{0, 1}], 40) == []


@forks
@needs("cdlib", "igraph", "infomap", "networkit")
def test_every_peer_in_the_table_finds_cliques(data):
    header, row, *_ = apart("quality.py", data, "--graphs", "ring-10")
    scores = dict(zip(header[1:], (float(cell.strip("*")) for cell in row[1:]), strict=True))
    assert scores.pop("One") < 0.2
    assert min(scores.values()) > 0.9, scores


@needs("abcd_graph", "networkit", "sklearn")
def test_generated_graphs_fill_their_rows(tmp_path):
    apart("generate.py", tmp_path)
    for pattern in "planted-*", "disjoint-*", "layers-*", "abcd-*", "knn-*", "dense-*":
        assert pattern in scoreboard.ROWS.values()
        path = min(tmp_path.glob(f"graphs/{pattern}.edges.gz"))
        graph = common.load(tmp_path, path.name.removesuffix(".edges.gz"))
        inside = sum(graph.matrix[list(c)][:, list(c)].sum() for c in graph.truth)
        chance = sum(len(c) ** 2 for c in graph.truth) / graph.n**2
        least = 1.4 * chance if pattern == "dense-*" else 0.5
        assert inside > least * graph.matrix.sum(), "the communities must be those of this graph"


@pytest.mark.parametrize(
    ("section", "count"),
    [
        pytest.param("metis", 1, marks=needs("pymetis")),
        pytest.param("vectors", 3, marks=needs("sklearn")),
        ("growth", 5),
        ("threads", 1),
        ("warm", 1),
        ("shapes", 4),
        pytest.param("heavy", 1, marks=pytest.mark.skipif(os.name != "posix", reason="getrusage")),
    ],
)
def test_speed_writes_each_section_into_the_page(rows, page, monkeypatch, section, count):
    monkeypatch.setattr(common, "PATIENCE", 1e-9)
    options = f"--sections {section} --graphs ring-12 --size 20000 --heavy-k 50 --write"
    header, *body = table = rows("speed.py", options)
    assert [len(row) for row in body] == [len(header)] * count
    assert published(page, section) == table


def test_speed_measures_the_tools_that_are_installed(rows, page, monkeypatch):
    extras = {"Infomap": "infomap", "igraph Leiden": "igraph", "NetworKit PLM": "networkit"}
    tools = [name for name in rivals.TOOLS if find_spec(extras.get(name, "networkx"))]
    monkeypatch.setattr(rivals, "TOOLS", dict.fromkeys(tools))
    header, row = table = rows("speed.py", "--sections default --graphs ring-12 --write")
    assert dict(zip(header, row, strict=True)).keys() == {"Graph", "Edges", *tools}
    assert row[:2] == ["ring-12", "192"]
    assert published(page, "default") == table


@pytest.mark.parametrize(
    ("section", "starts"),
    [
        ("small", [["`ring-*`", "2", "176"]]),
        pytest.param("neighbours", [["100 points"], ["1,000 points"]], marks=needs("sklearn")),
    ],
)
def test_speed_on_small_and_neighbour_graphs(rows, page, monkeypatch, section, starts):
    monkeypatch.setattr(rivals, "TOOLS", {"nx_neo": None})
    table = rows("speed.py", f"--sections {section} --small ring-* --size 20000 --write")
    assert [row[: len(starts[0])] for row in table[1:]] == starts
    assert published(page, section) == table


def test_rewiring_moves_its_share_of_the_edges():
    A = nx.to_scipy_sparse_array(nx.cycle_graph(1000))
    B = workloads.rewired(A, 0.01)
    assert ((A > B).nnz, B.sum(), (B != B.T).nnz, B.trace()) == (20, A.sum(), 0, 0)


def test_phases_tell_the_model_from_the_rest(rows):
    header, nothing, _ = rows("speed.py", "--sections phases --graphs ring-12")
    assert float(dict(zip(header, nothing, strict=True))["model"]) > 0


def test_ablation_shows_what_growth_is_worth(rows):
    _, full, without = rows("ablation.py", "--graphs ring-12 --parts growth --seeds 1")
    assert full[:2] == ["nothing", "1.000"]
    assert float(without[1]) > 1


def test_model_ablation_has_a_row_for_each_part(rows, page):
    header, full, *others = rows("model_ablation.py", "--graphs ring-10 --seeds 1 --write")
    assert (header, full) == (["Off", "Time", "ring-10"], ["nothing", "1.000", "1.000"])
    assert [row[0] for row in others] == list(model_ablation.PARTS)
    assert [row[0] for row in published(page, "parts")[1:]] == list(model_ablation.PARTS)


def test_model_ablation_publishes_the_greatest_changes(page):
    scores = {None: [0.5, 0.5, 0.5], "both": [0.4, 0.2, 0.6], "idle": [0.5, 0.499, 0.501]}
    model_ablation.publish(scores, ["a", "b", "c"], 3)
    assert published(page, "parts")[1:] == [["both", "-0.300 (b)", "+0.100 (c)"], ["idle", "", ""]]


@needs("matplotlib")
def test_results_times_both_sizes(page, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["results.py", "--communities", "3", "--write"])
    runpy.run_path(str(BENCHMARKS / "results.py"), run_name="__main__")
    header, *body = table = cells(capsys.readouterr().out)
    assert header == ["Call", "3", "30", "Ratio"]
    assert len(body) == 12
    assert published(page, "results") == table
