import gzip
import json
import lzma
import runpy
import sys
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import networkx as nx
import pytest
from matplotlib import pyplot as plt

matplotlib.use("agg")

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def leave_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.fixture
def run(monkeypatch, capsys):
    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *arguments])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        printed, run.stderr = capsys.readouterr()
        return printed

    return run


def test_karate(run):
    lines = dict(line.split(": ") for line in run("karate.py").splitlines())
    assert len(json.loads(lines["in both"])) == 7
    first, second = (set(json.loads(lines[f"community {j}"])) for j in (0, 1))
    assert first | second == set(range(34))
    assert sorted(first & second) == json.loads(lines["in both"])
    assert plt.imread("karate.png").std() > 0


def test_two_gaussians(run):
    printed = run("two_gaussians.py", "picture.png")
    assert "outlying rows: [995, 996, 997, 998, 999]" in printed
    assert plt.imread("picture.png").std() > 0


def notebook(name):
    """Run a notebook's cells in order, and return its variables."""
    cells = json.loads((EXAMPLES / f"{name}.ipynb").read_text(encoding="utf-8"))["cells"]
    namespace = {}
    for cell in cells:
        if cell["cell_type"] == "code":
            assert not cell["outputs"], "clear the outputs before committing"
            exec("".join(cell["source"]), namespace)
    return SimpleNamespace(**namespace)


def test_notebook_on_a_social_graph():
    study = notebook("study")
    counts = dict(nx.read_gexf("les_miserables.gexf").nodes(data="community_count"))
    cover, zoomed = study.cover, study.zoomed.get_legend().get_texts()[0].get_text()
    assert sum(counts.values()) == cover.membership.nnz
    assert counts["Valjean"] > 1
    assert study.again == cover
    assert study.bridges.index[0] == "Valjean"
    assert zoomed.endswith(f"({len(cover[study.students])})")
    assert study.by_chance.min() > 0.05 > study.summary["significance"].min()


def test_notebook_on_a_neighbour_graph():
    study = notebook("neighbours")
    counts = study.scores["communities"]
    assert counts["nothing given"] >= counts["resolution=0.5"]
    assert counts["nothing given"] > counts["k=10"] == 10
    assert study.scores["F1"].min() > 0.75
    assert len(study.shared) >= len(study.axes)


def test_notebook_on_correlations():
    study = notebook("correlations")
    assert len(study.cover) == len(study.unsigned) == 4
    assert len(study.cover.outliers) >= 45
    assert all(name.startswith("noise") for name in study.cover.outliers)
    assert not any({"A0", "A10"} <= members for members in study.signed)
    assert len(study.signed) == 5
    assert len(study.nothing) == len(study.caught) == 1


def test_notebook_on_a_graph_through_time():
    study = notebook("time")
    assert {"split", "merge"} <= set(study.events["event"])
    assert study.scores["memory 0.5"].mean() > study.scores["each week alone"].mean()


def bow_tie(row, nodes=range(7)):
    """Two cliques of four that share the middle node."""
    edges = [*combinations(nodes[:4], 2), *combinations(nodes[3:], 2)]
    return "".join(row.format(*edge) for edge in edges)


def communities(printed):
    return [line.split("\t") for line in printed.splitlines()]


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("snap.txt", "# Nodes: 7\n# From\tTo\n" + bow_tie("{0}\t{1}\n{1}\t{0}\n"), []),
        ("snap.txt.gz", bow_tie(" {}  {} 1700000000\r\n\r\n"), []),
        ("konect.txt", '% sym "x\n%\n  # indented\n\t% too\n' + bow_tie("{} {} % a\n"), []),
        ("quoted.txt", bow_tie('"{}"\t"{}"\n'), []),
        ("networkx.edgelist", bow_tie("{} {} {{}}\n"), []),
        ("titled.tsv", "# my graph\nsource\ttarget\n" + bow_tie("{}\t{}\n"), []),
        ("plain.csv", "source,target\n" + bow_tie("{},{}\n"), []),
        ("joined.csv", "source,target\n" + bow_tie("{},{}\nsource,target\n"), []),
        ("joined.txt", bow_tie("source target weight\n{} {} 1\n"), ["--weighted"]),
        ("trips.csv", "n,To,From\n" + bow_tie("2,{},{}\n"), ["--weighted", "--columns=From,to,n"]),
        ("spaced.csv", bow_tie("{} , {}\n"), []),
        ("headless.csv.xz", bow_tie("{},{}\n"), []),
        ("excel.CSV", "\ufeffID,Target,Source,,\r\n" + bow_tie("x, {}, {} \r\n") + ",,\r\n", []),
        ("europe.csv.gz", "source;target\n" + bow_tie('"{}";"{}"\n'), ["--separator", ";"]),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_edge_list_layouts(run, name, text, options):
    compress = {".gz": gzip.compress, ".xz": lzma.compress}.get(Path(name).suffix, bytes)
    Path(name).write_bytes(compress(text.encode()))
    printed = run("edge_list.py", name, "-k2", "--alpha=0.14", "--beta=0", *options)
    assert sorted(communities(printed)) == [list("0123"), list("3456")]


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml", "graphml.gz"])
def test_edge_list_reads_the_formats_of_networkx(run, suffix):
    G = nx.parse_edgelist(bow_tie("{} {}\n", "abcdefg").splitlines())
    getattr(nx, f"write_{suffix.removesuffix('.gz')}")(G, f"e.{suffix}")
    printed = run("edge_list.py", f"e.{suffix}", "-k2", "--alpha=0.14", "--beta=0")
    assert sorted(communities(printed)) == [list("abcd"), list("defg")]


@pytest.mark.parametrize(
    ("name", "row"), [("e.csv", '{},"{}"\n'), ("e.tsv", "{}\t{}\n"), ("e.txt", '{} "{}"\n')]
)
def test_edge_list_keeps_names_as_they_are(run, name, row):
    names = ["#DIV/0!", "%x", "007", "7", "NA", "Zoë#", "van Gogh, V."]
    Path(name).write_text(bow_tie(row, names), encoding="utf-8")
    printed = run("edge_list.py", name, "-k2", "--alpha=0.14", "--beta=0")
    assert sorted(communities(printed)) == [names[:4], names[3:]]
    assert "['#DIV/0!', '%x'] is an edge" in run.stderr


def test_edge_list_writes_no_formula(run):
    names = ["'=x", "'tis", "+A1", "-1+1", "-2.5", "=1+1", "@SUM(A1)"]
    Path("e.csv").write_text("source,target\n" + bow_tie("{},{}\n", names))
    printed = run("edge_list.py", "e.csv", "-k2", "--alpha=0.14", "--beta=0")
    assert set(printed.split()) == {"''=x", "'tis", "'+A1", "'-1+1", "-2.5", "'=1+1", "'@SUM(A1)"}


def test_edge_list_reads_weights_only_on_request(run):
    heavy = "".join(
        f"{u} {v} 50\n" for parity in ("0246", "1357") for u, v in combinations(parity, 2)
    )
    cliques = "".join(f"{u} {v} 1\n" for half in ("0123", "4567") for u, v in combinations(half, 2))
    Path("e.txt").write_text(cliques + heavy.replace("0 6 50\n", "").replace("1 7 50\n", ""))
    arguments = "edge_list.py", "e.txt", "-k2", "--alpha=0", "--beta=0"
    assert sorted(communities(run(*arguments))) == [list("0123"), list("4567")]
    assert sorted(communities(run(*arguments, "--weighted"))) == [list("0246"), list("1357")]


def test_edge_list_adds_up_the_weights_of_a_repeated_edge(run):
    Path("path.txt").write_text("0 1 1\n1 2 1\n2 3 99\n3 4 99\n4 5 99\n1 0 9\n")
    arguments = "edge_list.py", "path.txt", "-k2", "--alpha=0", "--beta=0"
    assert sorted(communities(run(*arguments))) == [list("012"), list("345")]
    assert sorted(communities(run(*arguments, "--weighted"))) == [list("01"), list("2345")]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("e.csv", b"source;target\n0;1\n", [], "'source;target'.*--separator"),
        ("e.csv", b"source,target\na,b\nSmith, J.,a\n", [], "2 fields in line 3, saw 3"),
        ("e.csv", b"source,target\n0,\n", [], r"\['0', ''\]: each edge needs"),
        ("e.csv", "source,target\nZoë,1\n".encode("cp1252"), [], "'utf-8' codec can't decode"),
        ("e.csv", b'source,target,weight\n0,1,"1,5"\n', ["--weighted"], "'1,5'.*like 1234.5"),
        ("e.csv", b'source,target\n0,"1\n1,2\n', [], "EOF inside string"),
        ("e.txt", b"Jean Valjean\tCosette\n", [], "'Cosette'.*names with spaces"),
        ("e.txt", b"# a comment\na b\na b c\n", [], "2 fields in line 3, saw 3"),
        ("e.txt", b"0 1\n", ["--weighted"], "each edge needs"),
        ("e.txt", b"0 1 1e999\n", ["--weighted"], "inf|1e999"),
        ("e.txt", b"# nothing\n", [], "No columns"),
        ("e.mtx", b"%%MatrixMarket matrix coordinate\n2 2 1\n1 2\n", [], "MatrixMarket"),
        ("out.e", b"% bip unweighted\n1 1\n1 2\n", [], "% bip.*different names"),
        ("e.tsv", b"%bip\n1\t1\n", [], "%bip.*different names"),
        ("e.txt", b"1 2\n2 3#c\n", [], "'3#c'.*comment on a line of its own"),
        ("e.txt", b"a b\nb c#d\n", [], "'c#d'.*comment on a line of its own"),
        ("e.tsv", b"1\t2\n2\t3 % c\n", [], "'3 % c'.*comment on a line of its own"),
        ("e.csv", b"origin,destination,count\na,b,2\n", ["--weighted"], "header.*--columns"),
        ("e.txt", b"#From To\n1 2\n", [], "looks like a header"),
        ("e.csv", b"My graph\nsource,target\n0,1\n", [], "line 2, saw 2.*remove a title line"),
        ("e.csv", b"My graph,\nsource,target\n0,1\n", [], "header must be the first row"),
        ("e.csv", b"source,target\n0,1\ntarget,source\n", [], "header must be the first row"),
        ("e.csv", b"source,target,n\n0,1,2\n", ["--weighted"], "'weight'.*--columns"),
        ("e.graphml", b"<graphml>", [], "no element found"),
        ("e.zip", b"0 1\n", [], "not a zip file"),
        ("e.csv.xz", lzma.compress(b"source,target\n0,1\n")[:-20], [], "file ended before"),
    ],
)
def test_edge_list_refuses_to_guess(run, name, content, options, message):
    Path(name).write_bytes(content)
    with pytest.raises(SystemExit, match=message):
        run("edge_list.py", name, *options)
