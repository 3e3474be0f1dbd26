import gzip
import os
import re
import runpy
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import common
import functions
import methods
import networkx as nx
import pytest
import quality
import scoreboard
import speed
import timing
import workloads

import nx_neo

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="timing.py needs fork")
# Libraries that other tests import leave idle threads behind, and the forked jobs use none of them.
pytestmark = pytest.mark.filterwarnings("ignore:This process .* multi-threaded:DeprecationWarning")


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
    """A copy of the manual's page, and of the other files that --write changes."""
    record = tmp_path / "quality.csv"
    record.write_bytes(scoreboard.RECORD.read_bytes())
    monkeypatch.setattr(scoreboard, "RECORD", record)
    readme = tmp_path / "README.md"
    readme.write_bytes(common.README.read_bytes())
    monkeypatch.setattr(common, "README", readme)
    papers = tmp_path / "papers.md"
    papers.write_bytes(common.PAPERS.read_bytes())
    monkeypatch.setattr(common, "PAPERS", papers)
    copy = tmp_path / "page.md"
    copy.write_bytes(common.PAGE.read_bytes())
    monkeypatch.setattr(common, "PAGE", copy)
    return copy


@pytest.fixture
def rows(data, page, monkeypatch, capsys):
    """Run a script on the data, and return the cells that it prints."""

    monkeypatch.setattr(timing, "RUNS", 1)

    def rows(script, options, folder=data):
        arguments = [str(folder)] if folder else []
        monkeypatch.setattr(sys, "argv", [script, *arguments, *options.split()])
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
    _, f1, _, nmi = rows("quality.py", "--graphs ring-* --methods nx_neo One --seeds 1 --write")
    one = f"{(2 / 11 + 2 / 13) / 2:.3f}"
    assert (f1, nmi) == (["Rings (2)", "**1.000**", one], ["Rings (2)", "1.000", "0.000"])
    assert scoreboard.RECORD.read_text("utf-8").splitlines() == [
        "Measure,Graphs,nx_neo,Infomap,Leiden,LFM,One",
        f"f1,Rings (2),1.000,not run,0.900,0.300,{one}",
        "f1,Wheel,0.400,not run,–,0.600,not run",
        "nmi,Rings (2),1.000,not run,0.900,0.300,0.000",
        "nmi,Wheel,0.400,not run,–,0.600,not run",
    ]
    assert published(page, "losses")[1:] == [["Wheel", "0.400", "–", "LFM +0.200", "LFM +0.200"]]
    assert published(common.README, "families")[1:] == [
        ["Round (3)", "**0.800**", "not run", "–", "0.400 (LFM)"]
    ]


@forks
def test_quality_shows_how_much_the_seed_matters(rows, page, monkeypatch):
    def fickle(graph, seed):
        """Find all ten cliques with one seed, and five of them with the other."""
        return lambda: [range(first, first + 6) for first in range(0, graph.n, 6 + 6 * seed)]

    monkeypatch.setattr(scoreboard, "FAMILIES", {"Round": {"Ring": "ring-10"}})
    monkeypatch.setattr(scoreboard, "ROWS", {"Ring": "ring-10"})
    monkeypatch.setitem(methods.METHODS, "Leiden", fickle)
    monkeypatch.setattr(methods, "import_tools", lambda _: None)
    rows("quality.py", "--graphs ring-10 --seeds 2 --write")
    assert published(page, "seeds")[1:] == [["Round", "1.000", "0.750", "0.000", "0.250"]]


def test_quality_writes_only_the_published_rows(rows, capsys):
    with pytest.raises(SystemExit):
        rows("quality.py", "--graphs ring-10 --write")
    assert "'ring-10' is no row or column" in capsys.readouterr().err


def test_old_scores_do_not_outlive_their_graphs():
    table = scoreboard.merged({"Cora": {"Leiden": 0.5}}, {"Cora (2)": {"nx_neo": 0.4}})
    assert list(table) == ["Cora (2)"]
    assert table["Cora (2)"]["Leiden"] == "not run"


def test_the_published_scores_follow_from_the_record(page):
    files = page, common.README, scoreboard.RECORD
    before = [file.read_text("utf-8") for file in files]
    scoreboard.publish({})
    assert [file.read_text("utf-8") for file in files] == before


@forks
def test_a_slow_call_is_told_from_a_broken_one():
    assert timing.apart(lambda: list(range(100_000)), 5) == list(range(100_000))
    assert timing.apart(lambda: any(iter(int, 1)), 0.05) == "–"
    assert timing.apart(lambda: 1 / 0, 5) == "error"


def test_pairs_and_near_copies_are_not_scored():
    found = [range(19), {30, 31}, range(20), range(10), range(20), {30, 31, 32}]
    assert quality.distinct(found, 40) == [set(range(20)), set(range(10)), {30, 31, 32}]
    assert quality.distinct([{0, 1}], 40) == []


@forks
@needs("cdlib", "igraph", "infomap", "networkit")
def test_every_peer_in_the_table_finds_cliques(data):
    names = {*scoreboard.COLUMNS, *speed.TOOLS}
    header, row, *_ = apart(
        "quality.py", data, "--graphs", "ring-10", "--seeds=1", "--methods", *names
    )
    scores = dict(zip(header[1:], (float(cell.strip("*")) for cell in row[1:]), strict=True))
    assert scores.pop("One") < 0.2
    assert min(scores.values()) > 0.9, scores


@needs("abcd_graph", "networkit", "sklearn")
def test_generated_graphs_fill_their_rows(tmp_path):
    apart("generate.py", tmp_path)
    for pattern in scoreboard.GENERATED:
        assert pattern in scoreboard.ROWS.values()
        path = min(tmp_path.glob(f"graphs/{pattern}.edges.gz"))
        graph = common.load(tmp_path, path.name.removesuffix(".edges.gz"))
        inside = sum(graph.matrix[list(c)][:, list(c)].sum() for c in graph.truth)
        chance = sum(len(c) ** 2 for c in graph.truth) / graph.n**2
        least = 1.4 * chance if pattern == "dense-*" else 0.5
        assert inside > least * graph.matrix.sum(), "the communities must be those of this graph"


@forks
@pytest.mark.parametrize(
    ("section", "count"),
    [
        pytest.param("generated", 3, marks=needs("sklearn")),
        pytest.param("vectors", 3, marks=needs("sklearn")),
        ("growth", 9),
        ("real", 3),
        pytest.param("metis", 1, marks=needs("pymetis")),
        ("threads", 1),
    ],
)
def test_speed_writes_each_section_into_the_page(rows, data, page, section, count):
    options = f"--sections {section} --graphs ring-12 --tools nx_neo Louvain --size 20000 --write"
    header, *body = table = rows("speed.py", options, data if section in speed.REAL else None)
    assert [len(row) for row in body] == [len(header)] * count
    assert not any("error" in row for row in body)
    assert published(page, section) == table


def test_speed_names_the_section_that_lacks_its_data(rows, capsys):
    with pytest.raises(SystemExit):
        rows("speed.py", "--sections growth metis", None)
    assert "'metis' needs a data folder" in capsys.readouterr().err


@needs("bokeh", "matplotlib", "pandas", "sklearn")
@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")
def test_every_public_function_is_timed(tmp_path):
    calls = {name: call for group in functions.groups(80, tmp_path) for name, call in group.items()}
    for call in calls.values():
        call()
    names = {*nx_neo.__all__, *nx_neo.quality.__all__, "NEOKMeans"}
    timed = set(re.findall(r"\w+", " ".join(calls)))
    assert names - timed == {"NEOWarning", "Relaxation", "solve_sdp"}


@forks
@needs("matplotlib")
def test_a_function_is_compared_with_the_first_of_its_group(monkeypatch):
    group = {"plain": lambda: sum(range(9999)), "broken": lambda: 1 / 0}
    monkeypatch.setattr(functions, "groups", lambda *_: [group])
    plain, broken = functions.rows(1, 2, 5)
    assert plain[:5:2] == ["**plain**", "1.00", "1.00"]
    assert broken == ["broken", "error", "", "error", "", ""]


def test_papers_reaches_the_published_optima_and_lrsdp_never_hurts(rows):
    rows("papers.py", "--seeds 1 --write", None)
    cuts, optima = (published(common.PAPERS, marker)[1:] for marker in ("cuts", "optima"))
    assert (len(cuts), len(optima)) == (3, 4)
    for *_, theirs, theirs_relaxed, ours, ours_relaxed in cuts:
        assert float(theirs_relaxed) <= float(theirs)
        assert float(ours_relaxed) <= float(ours)
    for *_, optimum, alm, projected in optima:
        assert [float(alm), float(projected)] == pytest.approx([float(optimum)] * 2, rel=5e-3)


def test_rewiring_moves_its_share_of_the_edges():
    A = nx.to_scipy_sparse_array(nx.cycle_graph(1000))
    B = workloads.rewired(A, 0.01)
    assert ((A > B).nnz, B.sum(), (B != B.T).nnz, B.trace()) == (20, A.sum(), 0, 0)


def test_ablation_shows_what_growth_is_worth(rows):
    _, full, without = rows("ablation.py", "--graphs ring-12 --parts growth --seeds 1")
    assert full[:2] == ["nothing", "1.000"]
    assert float(without[1]) > 1
