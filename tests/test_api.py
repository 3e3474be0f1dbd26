"""Pins what is public. A change to an existing line here breaks someone's code."""

import inspect
import operator
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nx_neo

GRAPH = (
    "(G, k='auto', alpha='auto', beta='auto', *, weight='weight', init='lrsdp', sigma='auto', "
    "max_iter=100, tol=0.001, seed=None, n_jobs=-1, progress=False, guided='auto', "
    "resolution=1.0, min_size='auto', max_size=None, fixed=None, features=None, n_init=1)"
)
SIGNATURES = {
    "neo_communities": GRAPH,
    "neo_cover": GRAPH,
    "neo_hierarchy": "(G, *, weight='weight', seed=None, n_jobs=-1, progress=False, features=None, "
    "max_size=None, init=None)",
    "neo_local": "(G, source, *, weight='weight', seed=None)",
    "neo_sequence": "(graphs, *, memory=0.5, weight='weight', seed=None, **options)",
    "draw_clusters": (
        "(X, communities, ax=None, *, names=None, colors=None, node_size='auto', legend=True)"
    ),
    "draw_communities": (
        "(G, communities, pos=None, ax=None, *, names=None, colors=None, node_size='auto', "
        "with_labels='auto', legend=True, seed=0, focus=None, labels=None, ids=None, "
        "weight='weight')"
    ),
    "draw_overview": (
        "(G, communities, ax=None, *, names=None, colors=None, max_labels=20, legend=True, "
        "weight='weight', focus=None, ids=None)"
    ),
    "explore": (
        "(G, communities, *, names=None, label=None, attributes=None, title='Communities', "
        "weight='weight')"
    ),
    "community_layout": "(G, communities, *, seed=0, weight='weight')",
    "estimate_alpha_beta": (
        "(X, k, *, strategy='between', alpha_threshold=None, beta_threshold=6.0, "
        "sample_weight=None, kernel='linear', gamma=None, seed=None, n_jobs=-1)"
    ),
    "graph_kernel": "(G, sigma=1.0, *, weight='weight')",
    "neo_kmeans": (
        "(X, k='auto', alpha='auto', beta='auto', *, sample_weight=None, kernel='linear', "
        "gamma=None, init='lrsdp', n_init='auto', max_iter=300, tol=1e-06, seed=None, n_jobs=-1, "
        "progress=False)"
    ),
    "planted_cover_graph": (
        "(n, k, alpha=0.1, beta=0.02, *, mixing=0.1, average_degree=10, seed=None)"
    ),
    "set_community_attributes": (
        "(G, communities, name='community', *, weight='weight', overwrite=False)"
    ),
    "solve_lrsdp": (
        "(K, k, alpha, beta, *, sample_weight=None, method='projected', init=None, max_iter=200, "
        "tol=1e-05, seed=None)"
    ),
    "solve_sdp": "(K, k, alpha, beta, *, sample_weight=None, max_iter=100000, tol=1e-06)",
    "NEOKMeans": (
        "(n_clusters=8, *, alpha='auto', beta='auto', init='lrsdp', n_init='auto', max_iter=300, "
        "tol=1e-06, random_state=None, n_jobs=-1)"
    ),
    "NEOKMeans.fit": "(self, X, y=None, sample_weight=None)",
    "NEOKMeans.predict": "(self, X)",
    "NEOKMeans.transform": "(self, X)",
    "Cover.among": "(self, nodes)",
    "Cover.communities_of": "(self, node)",
    "Cover.load": "(path)",
    "Cover.save": "(self, path)",
    "Cover.summary": "(self, G, *, weight='weight')",
    "Cover.to_pandas": "(self, *, confidence=False, row_labels=False)",
    "Cover": "(communities, nodes=None)",
    "community_graph": "(G, communities, *, weight='weight')",
    "track_communities": "(covers, *, threshold=0.2, gap=0)",
    "draw_flow": (
        "(tracked, ax=None, *, times=None, names=None, colors=None, max_labels=20, max_streams=50)"
    ),
    "match_communities": "(before, after, *, threshold=0.2)",
    "Relaxation.round": "(self)",
    "quality.average_f1": "(truth, found, *, nodes=None, two_sided=True)",
    "quality.conductance": "(G, communities, *, weight='weight')",
    "quality.conductance_auc": "(G, communities, *, weight='weight')",
    "quality.enrichment": "(G, communities, attribute)",
    "quality.normalized_cut": "(G, communities, *, weight='weight')",
    "quality.omega_index": "(truth, found, *, nodes=None)",
    "quality.overlapping_modularity": "(G, communities, *, weight='weight', resolution=1)",
    "quality.significance": "(G, communities, *, weight='weight')",
    "quality.stability": "(G, communities, *, runs=10, weight='weight', seed=None)",
    "quality.overlapping_nmi": "(truth, found, *, nodes=None, method='mcdaid')",
}
ATTRIBUTES = {
    "Cover": "alpha among beta centers communities communities_of confidence converged count "
    "history index labels load membership n_iter nodes objective outliers parents row_labels save "
    "strength summary to_pandas",
    "Relaxation": "Y Z f g infeasibility objective round",
}


def python(code, cwd):
    return subprocess.run([sys.executable, "-c", code], cwd=cwd, capture_output=True, text=True)


def test_public_names():
    scores = {f"quality.{name}" for name in nx_neo.quality.__all__}
    functions = {name for name in SIGNATURES if "." not in name} - {"NEOKMeans"}
    assert set(nx_neo.__all__) == {*functions, *ATTRIBUTES, "NEOWarning", "quality"}
    assert scores == {name for name in SIGNATURES if name.startswith("quality.")}
    assert issubclass(nx_neo.NEOWarning, UserWarning)


@pytest.mark.parametrize("name", SIGNATURES)
def test_signature(name):
    parameters = inspect.signature(operator.attrgetter(name)(nx_neo)).parameters.values()
    untyped = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    assert str(untyped) == SIGNATURES[name]


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_attributes(name):
    public = [attribute for attribute in dir(getattr(nx_neo, name)) if attribute[0] != "_"]
    assert public == ATTRIBUTES[name].split()


def test_the_version_has_three_numbers():
    assert re.fullmatch(r"\d+\.\d+\.\d+", nx_neo.__version__)


def test_the_main_job_loads_no_extra():
    done = python(
        "import sys, networkx as nx\n"
        "before = set(sys.modules)\n"  # networkx 3.2 loads pandas itself
        "from nx_neo import *\n"
        "neo_communities(nx.ring_of_cliques(4, 5), seed=0)\n"
        "print(*set(sys.modules) - before)",
        cwd=Path(nx_neo.__file__).parents[1],
    )
    loaded = set(done.stdout.split())
    assert "nx_neo" in loaded, done.stderr
    assert loaded.isdisjoint({"bokeh", "cvxpy", "matplotlib", "pandas", "sklearn", "tqdm"})


def test_an_unbuilt_checkout_says_how_to_build(tmp_path):
    unbuilt = shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    shutil.copytree(Path(nx_neo.__file__).parent, tmp_path / "nx_neo", ignore=unbuilt)
    # Without the import hook of an editable install, which would find the built modules.
    command = [sys.executable, "-S", "-c", "import nx_neo"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "is not built for this Python: run `pip install -e .`" in done.stderr
