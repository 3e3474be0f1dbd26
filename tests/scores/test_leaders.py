"""The members after which communities are named, wherever a name is shown."""

import networkx as nx

from nx_neo import Cover, community_graph


def teams_around_two_hubs():
    teams = [
        [f"{team}{i}" for i in range(size)] for team, size in zip("abc", (8, 7, 6), strict=True)
    ]
    G = nx.Graph([("Hub", "Port")])
    for team in teams:
        nx.add_star(G, team[:4])
        G.add_edges_from((hub, node) for hub in ("Hub", "Port") for node in team)
    return G, [{"Hub", "Port", *team} for team in teams]


def test_shared_hubs_lead_only_the_community_that_holds_most_of_their_edges():
    G, communities = teams_around_two_hubs()
    top = Cover(communities).summary(G)["top_members"].tolist()
    assert [names[:3] for names in top] == [
        ["Hub", "Port", "a0"],
        ["b0", "b1", "b2"],
        ["c0", "c1", "c2"],
    ]
    H = community_graph(G, communities)
    assert [text.split(", ") for _, text in H.nodes(data="top_members")] == top
    assert [text.split(", ") for _, text in H.nodes(data="label")] == [names[:3] for names in top]


def test_the_main_hub_leads_one_community_though_its_weight_is_spread():
    G = nx.disjoint_union_all([nx.complete_graph(5)] * 3)
    G.add_edges_from(("hub", v) for v in (0, 1, 5, 6, 7, 10, 11))
    top = Cover([{"hub", *range(j, j + 5)} for j in (0, 5, 10)]).summary(G)["top_members"]
    assert [names[0] for names in top] == [0, "hub", 10]


def test_among_guests_a_hub_of_another_community_comes_last():
    G = nx.star_graph(["hub", *range(30)])
    G.add_edges_from([(0, 1), (0, 2), (1, 2), (0, 3), (1, 4), (2, 5)])
    assert Cover([G, {"hub", 0, 1, 2}]).summary(G)["top_members"][1] == [0, 1, 2, "hub"]


def test_a_node_that_two_communities_hold_alike_is_at_home_in_the_smaller():
    G = nx.disjoint_union(nx.star_graph(3), nx.path_graph(3))
    top = Cover([G, range(4)]).summary(G)["top_members"]
    assert (top[0][0], top[1][0]) == (5, 0)
