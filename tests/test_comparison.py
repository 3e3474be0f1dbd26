import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nx_neo import Cover, match_communities, track_communities
from nx_neo._core import threads
from nx_neo._scores import partners

covers = st.lists(st.sets(st.integers(0, 11)), max_size=6)
# Many small communities, most of which hold one or both of two hubs.
hubs = st.sampled_from([{-1}, {-1}, {-1, -2}, {-1, -2}, {-2}, set()])
around_hubs = st.lists(
    st.builds(set.union, hubs, st.sets(st.integers(0, 24), max_size=2)), min_size=16, max_size=24
)


def column(tracked, key):
    return [value for _, value in tracked.nodes(data=key)]


def test_births_deaths_merges_and_splits_can_be_read_off():
    nodes = list("abcdefghijklmxyz")
    before = Cover([set("abcd"), set("ef"), set("gh"), set("ij"), set("klm")], nodes)
    after = Cover([set("efgh"), set("xy"), set("ab"), set("cd"), set("klz")], nodes)
    expected = [(0, 2, 0.5), (0, 3, 0.5), (1, 0, 0.5), (2, 0, 0.5), (4, 4, 0.5)]
    assert match_communities(before, after) == expected


def test_overlap_is_not_taken_for_change():
    cover = [set(range(6)), set(range(2, 8)), set(range(3))]
    assert match_communities(cover, cover[::-1]) == [(0, 2, 1), (1, 1, 1), (2, 0, 1)]


def test_members_that_stay_together_match_while_others_come_and_go():
    before, after = [{*range(10), *range(100, 125)}], [{*range(10), *range(200, 225)}]
    assert match_communities(before, after) == [(0, 0, 1)]
    still_there = Cover(after, [*before[0] | after[0]])  # as outliers
    assert match_communities(before, still_there) == [(0, 0, 10 / 35)]


@pytest.mark.parametrize("kind", [covers, around_hubs], ids=["plain", "hubs"])
@given(st.data(), st.sampled_from([0, 0.2, 0.5, 1]), st.sampled_from([3, 1000]))
def test_matches_follow_their_definition(kind, data, threshold, block):
    before, after = data.draw(kind), data.draw(kind)
    known = set().union(*before) & set().union(*after)
    pairs = [
        (i, j, len(a & b) / len((a | b) & known))
        for i, a in enumerate(before)
        for j, b in enumerate(after)
        if a & b and len(a & b) / len((a | b) & known) >= threshold
    ]
    best = {
        max((other for other in pairs if other[side] == pair[side]), key=lambda other: other[2])
        for pair in pairs
        for side in (0, 1)
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threads, "SCRATCH_ENTRIES", block)
        assert match_communities(before, after, threshold=threshold) == sorted(best)


@pytest.mark.parametrize("threshold", [-0.1, 30, float("nan")])
def test_a_threshold_out_of_range_is_refused(threshold):
    with pytest.raises(ValueError, match=f"threshold .* not {threshold}"):
        match_communities([{0}], [{0}], threshold=threshold)
    with pytest.raises(ValueError, match=f"threshold .* not {threshold}"):
        track_communities([], threshold=threshold)


def test_hubs_do_not_make_every_pair_be_scored():
    def counted_jaccard(shared, size, other_size):
        scored.append(len(shared))
        return shared / (size + other_size - shared)

    k, scored = 2000, []
    sides = [[{"hub", (j % 2,), 2 * j + s, 2 * j + s + 1} for j in range(k)] for s in (0, 1)]
    nodes = set().union(*sides[0], *sides[1])
    before, after = (Cover(side, nodes).membership.astype(float) for side in sides)
    assert partners.best_partners(before, after, counted_jaccard).partner.tolist() == [*range(k)]
    assert k < sum(scored) < 5 * k


def test_events_have_names_and_streams_last():
    tracked = track_communities(
        [
            [set("abcde"), set("fgh"), set("ij"), set("kl"), set("mn")],
            [set("mnz"), set("ab"), set("cde"), set("fghij"), set("xy")],
            [set("kl"), set("fghij"), set("cde"), set("ab"), set("mn")],
        ]
    )
    assert list(tracked) == [(t, j) for t in range(3) for j in range(5)]
    assert column(tracked, "stream") == [0, 1, 2, 3, 4, 4, 5, 0, 1, 6, 7, 1, 0, 5, 4]
    assert column(tracked, "members")[5:10] == [3, 2, 3, 5, 2]
    assert column(tracked, "event") == [
        *("start", "start", "start", "death", "start"),
        *("continuation", "split", "split", "merge", "death"),
        *("birth", *["continuation"] * 4),
    ]
    assert tracked.nodes[1, 4]["origin"] == "birth"
    assert dict(tracked.pred[1, 3]) == {
        (0, 1): {"weight": 3, "jaccard": 0.6},
        (0, 2): {"weight": 2, "jaccard": 0.4},
    }


def test_many_small_parts_split_off_and_merge_again():
    whole, parts = [set(range(40)), set(range(40, 60))], [{j, j + 1} for j in range(0, 60, 2)]
    tracked = track_communities([whole, parts, whole])
    assert column(tracked, "event")[2:] == ["split"] * 30 + ["merge"] * 2
    assert column(tracked, "stream")[-2:] == [0, 1]
    assert [tracked.out_degree[0, j] for j in (0, 1)] == [20, 10]


def test_a_last_member_that_joins_another_community_is_no_merger():
    tracked = track_communities([[set(range(10)), set("abcde")], [{*range(10), "a"}]])
    assert column(tracked, "event") == ["start", "death", "continuation"]


@given(st.lists(covers | around_hubs, max_size=3))
def test_tracking_keeps_its_promises(sequence):
    tracked = track_communities(iter(sequence))
    assert column(tracked, "members") == [len(members) for cover in sequence for members in cover]
    for (t, i), (later, j), weight in tracked.edges(data="weight"):
        assert (later, weight) == (t + 1, len(sequence[t][i] & sequence[later][j]))
    for t in range(1, len(sequence)):
        for i, j, jaccard in match_communities(sequence[t - 1], sequence[t]):
            assert tracked[t - 1, i][t, j]["jaccard"] == jaccard
    for stream in nx.utils.groups(dict(tracked.nodes(data="stream"))).values():
        assert nx.is_path(tracked, sorted(stream))


@pytest.mark.parametrize(("gap", "stream", "origin"), [(1, 2, "birth"), (2, 1, "return")])
def test_a_community_returns_to_its_stream_after_at_most_gap_covers(gap, stream, origin):
    stays, leaves = set("abc"), set("xyz")
    tracked = track_communities([[stays, leaves], [stays], [stays], [stays, leaves]], gap=gap)
    assert tracked.nodes[3, 1] == {
        "stream": stream,
        "members": 3,
        "origin": origin,
        "event": origin,
    }
    returns = origin == "return"
    assert tracked.nodes[0, 1]["event"] == ("start" if returns else "death")
    assert dict(tracked.pred[3, 1]) == ({(0, 1): {"weight": 3, "jaccard": 1}} if returns else {})
    assert list(tracked.pred[3, 0]) == [(2, 0)]


@given(st.lists(st.lists(st.integers(0, 3), min_size=12, max_size=12), min_size=1, max_size=3))
def test_classes_keep_their_streams_however_they_mix_over_lunch(tables):
    classes = [set(range(j, j + 4)) for j in (0, 4, 8)]
    lunch = [nx.utils.groups(dict(enumerate(table))).values() for table in tables]
    tracked = track_communities([classes, *lunch, classes], gap=len(lunch))
    assert column(tracked, "stream")[-3:] == [0, 1, 2]


@given(st.lists(covers, max_size=5), st.integers(0, 3))
def test_a_gap_only_adds_the_edges_of_returns(sequence, gap):
    tracked, plain = track_communities(sequence, gap=gap), track_communities(sequence)
    added = tracked.edges - plain.edges
    assert set(plain.edges) <= set(tracked.edges)
    returns = [node for node, origin in tracked.nodes(data="origin") if origin == "return"]
    assert sorted(v for _, v in added) == returns
    for u, v in added:
        assert 1 <= v[0] - u[0] - 1 <= gap
        assert tracked.nodes[u]["stream"] == tracked.nodes[v]["stream"]
        assert tracked[u][v]["weight"] == len(sequence[u[0]][u[1]] & sequence[v[0]][v[1]])
    assert len({(t, stream) for (t, _), stream in tracked.nodes(data="stream")}) == len(tracked)


@pytest.mark.parametrize(("gap", "error"), [(-1, ValueError), (1.5, TypeError), ("1", TypeError)])
def test_a_gap_must_be_a_count(gap, error):
    with pytest.raises(error, match="gap"):
        track_communities([], gap=gap)


@pytest.mark.parametrize(
    ("sequence", "message"),
    [
        (Cover([{(0, 1), (1, 1)}]), r"covers\[0\] must be a whole cover"),
        ([{1, 2}, {3}], r"covers\[0\] must be a whole cover"),
        ({2024: [{1}]}, r"pass its .values\(\)"),
        (None, "covers must be a list of covers"),
        ([[{1}], [{1}, "ab"]], r"covers\[1\]\[1\] must be a set"),
    ],
)
def test_what_is_no_sequence_of_covers_is_refused(sequence, message):
    with pytest.raises(TypeError, match=message):
        track_communities(sequence)
