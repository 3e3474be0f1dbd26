import re
import subprocess
import sys
from pathlib import Path

import pytest

from nx_neo._input import memory

HUGE_NODE_NUMBER = """
import resource, scipy.sparse, nx_neo
A = scipy.sparse.coo_array(([1, 1], ([0, 2 * 10**9], [2 * 10**9, 0])))
few = [1] * 20 + [0] * (10**6 - 20)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, used + 2**30))
for call in (
    lambda: nx_neo.neo_communities(A),
    lambda: nx_neo.graph_kernel(A.todok()),
    lambda: nx_neo.quality.normalized_cut(A, [{0}]),
    lambda: nx_neo.neo_kmeans(A, 2),
    lambda: nx_neo.solve_lrsdp(A, 2, 0, 0),
    lambda: nx_neo.solve_sdp(scipy.sparse.eye(10**6), 2, 0, 0, sample_weight=few),
):
    try:
        call()
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_a_huge_node_number_is_refused_before_memory_is_taken():
    done = subprocess.run([sys.executable, "-c", HUGE_NODE_NUMBER], capture_output=True, text=True)
    refusals = re.findall("the 2,000,000,001 rows of . would need about", done.stdout)
    assert len(refusals) == 5, done.stderr
    assert "Z on 1,000,000 rows would need" in done.stdout, done.stderr


def test_a_container_lowers_the_limit(monkeypatch):
    def limit_with(text):
        monkeypatch.setattr(Path, "read_text", lambda _: text)
        return memory.memory_limit.__wrapped__()

    assert limit_with("1000\n") == 1000
    assert limit_with("max\n") > 10**8
