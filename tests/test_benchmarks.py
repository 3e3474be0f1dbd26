import gzip
import os
import runpy
import sys
from pathlib import Path

import common
import methods
import networkx as nx
import pytest
import quality

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="quality.py needs fork")


@pytest.fixture
def rows(tmp_path, monkeypatch, capsys):
    """Run a script on two rings of cliques, and return the cells that it prints."""
    (tmp_path / "graphs").mkdir()
    for cliques in 10, 12:
        stem = tmp_path / "graphs" / f"ring-{cliques}"
        G = nx.relabel_nodes(nx.ring_of_cliques(cliques, 6), "v{}".format)
        nx.write_edgelist(G, f"{stem}.edges.gz", data=False)
        truth = [range(first, first + 6) for first in range(0, len(G), 6)] + [(0, 10)]
        with gzip.open(f"{stem}.cmty.gz", "wt") as file:
            file.writelines(" ".join(map("v{}".format, members)) + "\n" for members in truth)
    monkeypatch.syspath_prepend(BENCHMARKS)

    def rows(script, options):
        monkeypatch.setattr(sys, "argv", [script, str(tmp_path), *options.split()])
        runpy.run_path(str(BENCHMARKS / script), run_name="__main__")
        lines = capsys.readouterr().out.splitlines()
        return [line[2:-2].split(" | ") for line in lines if line.startswith("| ")]

    return rows


@forks
def test_quality_writes_its_table_into_the_page(rows, tmp_path, monkeypatch):
    page = tmp_path / "page.md"
    page.write_text("A\n<!-- f1 -->\nold\n<!-- end -->\n<!-- nmi -->\nkept\n<!-- end -->\n")
    monkeypatch.setattr(common, "PAGE", page)
    _, row = rows("quality.py", "--graphs ring-* --methods nx_neo One --write")
    assert row == ["ring-* (2)", "**1.000**", f"{(2 / 11 + 2 / 13) / 2:.3f}"]
    before, after = page.read_text().split(f"| {' | '.join(row)} |\n")
    assert before == "A\n<!-- f1 -->\n\n| Graphs | nx_neo | One |\n|---|--:|--:|\n"
    assert after == "\n<!-- end -->\n<!-- nmi -->\nkept\n<!-- end -->\n"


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


def test_benchmarks_print_tables(rows):
    table = rows("speed.py", "--sections threads phases --graphs ring-12")
    assert [len(row) for row in table] == [5] * 3 + [9] * 3

    _, full, without = rows("ablation.py", "--graphs ring-12 --parts growth --seeds 1")
    assert full[:2] == ["nothing", "1.000"]
    assert float(without[1]) > 1
