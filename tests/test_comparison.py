import pytest
from hypothesis import given
from hypothesis import strategies as st

from nx_neo import Cover, match_communities
from nx_neo._input import matrices

covers = st.lists(st.sets(st.integers(0, 11)), max_size=6)


def test_births_deaths_merges_and_splits_can_be_read_off():
    before = Cover([set("abcd"), set("ef"), set("gh"), set("ij"), set("klm")])
    after = Cover([set("efgh"), set("xy"), set("ab"), set("cd"), set("klz")])
    expected = [(0, 2, 0.5), (0, 3, 0.5), (1, 0, 0.5), (2, 0, 0.5), (4, 4, 0.5)]
    assert match_communities(before, after) == expected


def test_overlap_is_not_taken_for_change():
    cover = [set(range(6)), set(range(2, 8)), set(range(3))]
    assert match_communities(cover, cover[::-1]) == [(0, 2, 1), (1, 1, 1), (2, 0, 1)]


@given(covers, covers, st.sampled_from([0, 0.2, 0.5, 1]), st.sampled_from([3, 1000]))
def test_matches_follow_their_definition(before, after, threshold, block):
    pairs = [
        (i, j, len(a & b) / len(a | b))
        for i, a in enumerate(before)
        for j, b in enumerate(after)
        if a & b and len(a & b) / len(a | b) >= threshold
    ]
    best = {
        max((other for other in pairs if other[side] == pair[side]), key=lambda other: other[2])
        for pair in pairs
        for side in (0, 1)
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matrices, "_BLOCK", block)
        assert match_communities(before, after, threshold=threshold) == sorted(best)


@pytest.mark.parametrize("threshold", [-0.1, 30, float("nan")])
def test_a_threshold_out_of_range_is_refused(threshold):
    with pytest.raises(ValueError, match=f"threshold .* not {threshold}"):
        match_communities([{0}], [{0}], threshold=threshold)
