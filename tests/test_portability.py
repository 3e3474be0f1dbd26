"""Platforms that differ from this one: a 32-bit default integer, and Python without the GIL."""

import pickle
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from narrow_integers import compile_narrowed, narrowed

import nx_neo

IMPORT_ALL = """
import importlib, pkgutil, nx_neo
names = [module.name for module in pkgutil.walk_packages(nx_neo.__path__, "nx_neo.")]
modules = [importlib.import_module(name) for name in names]
"""

EXAMPLES = """
import doctest, importlib.util, matplotlib.pyplot as plt
plt.switch_backend("agg")
runner = doctest.DocTestRunner()
for test in (test for module in modules for test in doctest.DocTestFinder().find(module)):
    if "solve_sdp(" not in test.docstring or importlib.util.find_spec("cvxpy"):
        runner.run(test, out=sys.stderr.write)
        plt.close("all")
assert runner.tries and not runner.failures
"""

# The product of two node numbers of the large graph overflows 32 bits.
CALLS = """
import networkx as nx, numpy as np, scipy.sparse as sp, nx_neo, warnings
small = nx.les_miserables_graph()
small.add_node("hermit")
large = sp.csr_array(sp.kron(sp.eye(160), nx.adjacency_matrix(nx.ring_of_cliques(50, 6))))
X = np.random.default_rng(0).normal(size=(400, 3)) + 6 * np.eye(3)[np.arange(400) % 3]
with warnings.catch_warnings(action="ignore", category=nx_neo.NEOWarning):
    covers = [
        nx_neo.neo_cover(small, seed=0),
        nx_neo.neo_cover(small, 5, seed=0),
        nx_neo.neo_cover(small, 5, 0.3, 0.05, seed=0),
        nx_neo.neo_cover(small, 5, 0.3, 0.05, sigma=1, seed=0),
        nx_neo.neo_cover(large, seed=0),
        nx_neo.neo_cover(large, 200, 0.1, 0, seed=0),
        nx_neo.neo_kmeans(X, 3, seed=0),
        nx_neo.neo_kmeans(X, 3, 0.1, 0.05, init="lrsdp", sample_weight=np.arange(400) % 3, seed=0),
        nx_neo.neo_kmeans(X, 3, kernel="rbf", seed=0),
        nx_neo.neo_kmeans(sp.csr_array(X), 3, seed=0),
        nx_neo.neo_kmeans(nx_neo.graph_kernel(small)[0], 3, kernel="precomputed", seed=0),
    ]
results = [cover.communities for cover in covers]
scores = nx_neo.quality.omega_index, nx_neo.quality.overlapping_nmi, nx_neo.quality.average_f1
results += [score(results[4], results[5]) for score in scores]
"""


def run(code, folder):
    paths = [str(Path(nx_neo.__file__).parents[1]), str(Path(__file__).parent)]
    command = [sys.executable, "-c", f"import sys; sys.path[:0] = {paths}\n{code}"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("expression", "bits"),
    [
        ("np.arange(3)", 32),
        ("np.ones(3, bool).cumsum()", 32),
        ("np.ones(3, np.int64).astype(int)", 32),
        ("np.concatenate([[0], np.ones(3, np.int32)])", 32),
        ("np.arange(3, dtype=np.int64).cumsum()", 64),
        ("np.array([2**40])", 64),
        ("np.arange(3).astype('i8')", 64),
    ],
)
def test_the_simulation_narrows_default_integers_only(expression, bits):
    scope = {"np": np, "narrowed": narrowed}
    exec(compile_narrowed(f"result = {expression}", "<test>"), scope)
    assert scope["result"].dtype == f"int{bits}"


def test_a_32_bit_default_integer_changes_no_result(tmp_path):
    simulate = "import narrow_integers; narrow_integers.simulate()"
    save = "import pickle; pickle.dump(results, open('results', 'wb'))"
    run("\n".join([simulate, CALLS, save]), tmp_path)
    exec(CALLS, native := {})
    assert pickle.loads((tmp_path / "results").read_bytes()) == native["results"]


def test_the_examples_run_with_a_32_bit_default_integer(tmp_path):
    run("import narrow_integers; narrow_integers.simulate()" + IMPORT_ALL + EXAMPLES, tmp_path)


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="Python has a GIL")
def test_no_extension_brings_back_the_gil(tmp_path):
    run(IMPORT_ALL + "assert not sys._is_gil_enabled()", tmp_path)
