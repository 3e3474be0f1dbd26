"""Find the two factions of Zachary's karate club, and the members who belong to both."""

import argparse

import matplotlib.pyplot as plt
import networkx as nx

import nx_neo

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", nargs="?", default="karate.png", help="default: %(default)s")
picture = parser.parse_args().picture

G = nx.karate_club_graph()
found = nx_neo.neo_cover(G, seed=0)
print(f"with nothing given: k={len(found)}, alpha={found.alpha:.2f}, beta={found.beta:.2f}")

first, second = nx_neo.neo_communities(G, k=2, alpha=0.2, beta=0, weight=None, seed=0)
print("now given: k=2, alpha=0.20, beta=0.00")
print("community 0:", sorted(first))
print("community 1:", sorted(second))
print("in both:", sorted(first & second))

figure, ax = plt.subplots(figsize=(8, 4), layout="constrained")
nx_neo.draw_communities(G, [first, second], ax=ax)
figure.savefig(picture, dpi=120)
print("picture:", picture)
