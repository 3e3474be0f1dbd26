"""Cluster two Gaussians that overlap, with five outliers, by k-means and by NEO-K-Means."""

import argparse

import matplotlib.pyplot as plt
import numpy as np

import nx_neo

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", nargs="?", default="two_gaussians.png", help="default: %(default)s")
picture = parser.parse_args().picture

rng = np.random.default_rng(0)
outliers = [(-6, 5), (-2, 7), (7, 6), (6, -4), (-4, -7)]
X = np.vstack([rng.normal(-1.3, size=(498, 2)), rng.normal(1.3, size=(497, 2)), outliers])

covers = {
    "k-means": nx_neo.neo_kmeans(X, k=2, alpha=0, beta=0, seed=0),
    "NEO-K-Means": nx_neo.neo_kmeans(X, k=2, alpha=0.1, beta=0.005, seed=0),
}

figure, axes = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
for ax, (name, cover) in zip(axes, covers.items(), strict=True):
    print(f"{name}: {cover}")
    ax.set_title(f"{name}: alpha={cover.alpha:g}, beta={cover.beta:g}")
    nx_neo.draw_clusters(X, cover, ax, node_size=25)
print("outlying rows:", sorted(covers["NEO-K-Means"].outliers))
figure.savefig(picture, dpi=120)
print("picture:", picture)
