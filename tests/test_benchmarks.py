import gzip
import runpy
import sys
from pathlib import Path

import networkx as nx

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


def test_benchmarks_print_tables(tmp_path, monkeypatch, capsys):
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

    _, ours, one = rows("quality.py", "--methods true-k one --seeds 1 --no-planted")
    assert ours[:6] == ["nx_neo, true k", "1.000", "1.000", "0.062", "0.062", "11.0"]
    assert one[1] == f"{(2 / 11 + 2 / 13) / 2:.3f}"

    table = rows("speed.py", "--sections threads phases --graphs ring-12")
    assert [len(row) for row in table] == [5] * 3 + [9] * 3

    _, full, without = rows("ablation.py", "--graphs ring-12 --parts growth --seeds 1")
    assert full[:2] == ["nothing", "1.000"]
    assert float(without[1]) > 1
