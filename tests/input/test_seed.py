import random

import networkx as nx
import numpy as np
import pytest

from nx_neo import neo_cover
from nx_neo._input.seed import generator


@pytest.mark.parametrize("make", [int, random.Random, np.random.RandomState, np.random.default_rng])
def test_what_networkx_makes_of_a_seed_is_a_seed(make):
    @nx.utils.py_random_state("seed")
    def two_draws(seed):
        return generator(seed).random(), generator(seed).random()

    first, again, other = (two_draws(make(seed)) for seed in (1, 1, 2))
    assert first == again
    assert len({*first, *other}) == 4


def test_a_seed_sequence_is_a_seed_and_is_not_changed():
    first, second = np.random.SeedSequence(0).spawn(2)
    G, before = nx.karate_club_graph(), repr(first)
    assert neo_cover(G, seed=first) == neo_cover(G, seed=first)
    assert generator(first).random() == generator(first).random() != generator(second).random()
    assert repr(first) == before
