"""Runs the code in the README, the manual and the docstrings."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot as plt

import nx_neo

matplotlib.use("agg")

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
DOCTESTS = [
    test
    for module in pkgutil.walk_packages(nx_neo.__path__, "nx_neo.")
    for test in doctest.DocTestFinder().find(importlib.import_module(module.name))
    if test.examples
] + doctest.DocTestFinder().find(nx_neo.NEOWarning, globs={})  # which disowns its module


def read(page):
    return page.read_text(encoding="utf-8")


def skip_without_cvxpy(code):
    if "solve_sdp(" in code:
        pytest.importorskip("cvxpy")


@pytest.fixture(autouse=True)
def leave_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(read(p))], ids=lambda p: p.name)
def test_the_blocks_of_a_page_run_in_order(page):
    text, namespace = read(page), {}
    for block in BLOCK.finditer(text):
        skip_without_cvxpy(block[1])
        padding = "\n" * text.count("\n", 0, block.start(1))  # for true line numbers
        exec(compile(padding + block[1], page, "exec"), namespace)


@pytest.mark.parametrize("test", DOCTESTS, ids=lambda test: test.name)
def test_docstring_example(test):
    skip_without_cvxpy(test.docstring)
    assert doctest.DocTestRunner(verbose=False).run(test).failed == 0


def test_every_public_name_has_an_example_and_a_place_in_the_reference():
    names = {*nx_neo.__all__, "NEOKMeans"}
    assert set(re.findall(r":: nx_neo\.(\w+)\b(?!\.)", read(ROOT / "docs/api.md"))) == names
    with_example = {test.name.rpartition(".")[2] for test in DOCTESTS}
    assert {*names, *nx_neo.quality.__all__} - with_example == {"quality"}


def test_the_readme_links_to_every_page_and_to_nothing_missing():
    links = {ROOT / link for link in re.findall(r"\]\(([\w./-]+)[#)]", read(ROOT / "README.md"))}
    assert set(PAGES) - links == {ROOT / "README.md", ROOT / "docs/index.md"}
    assert [link for link in links if not link.exists()] == []
